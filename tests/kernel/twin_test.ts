import fc from "fast-check";
import { compile } from "../../src/compile/mod.ts";
import { load } from "../../src/runtime/mod.ts";
import { largeModel, sourceFiles } from "../support/models.ts";
import { bpe, unigram, wordPiece } from "../support/random_tokenizers.ts";
import { assertSameIds, tokenizerJson } from "../support/reference.ts";
import { anyIds, seeded } from "../support/texts.ts";
import { bpeTwin, spellBytes, unigramTwin, wordPieceTwin } from "../support/twin.ts";

const words = fc.array(fc.stringMatching(/^[ab]{1,40}$/), { minLength: 20 });

const agreesOnRandomModels = (models, twinOf) =>
  fc.assert(
    fc.asyncProperty(models, words, async (model, words) => {
      const tokenizer = await load(await compile({ "tokenizer.json": tokenizerJson({ model }) }));
      const twin = twinOf(model);
      for (const word of words) assertSameIds(tokenizer.encode(word), twin(word), word);
    }),
    seeded(60),
  );

Deno.test("the kernel's BPE equals its twin on random merges", () =>
  agreesOnRandomModels(bpe.filter((model) => !model.continuing_subword_prefix && !model.end_of_word_suffix), bpeTwin));

Deno.test("the kernel's WordPiece equals its twin on random vocabularies", () =>
  agreesOnRandomModels(wordPiece, wordPieceTwin));

Deno.test("the kernel's Unigram equals its twin on random vocabularies", () => {
  // Whole scores add up exactly, so ties are real ones.
  const withLetters = (model) =>
    [...model.vocab, ["a", -3], ["b", -2]].map(([token, score]) => [token, Math.round(score)]);
  return agreesOnRandomModels(unigram.map((model) => ({ ...model, vocab: withLetters(model) })), unigramTwin);
});

Deno.test("the kernel equals its twin on words made of Llama 3's tokens, and again from the cache", async () => {
  const tokenizer = await largeModel("llama3_1");
  const twin = bpeTwin(JSON.parse(new TextDecoder().decode(sourceFiles("llama3_1")["tokenizer.json"])).model);
  // Letters alone are one piece to the pattern. The example has a part that ranks after its merge.
  const word = anyIds(127_000).map((ids) => tokenizer.decode(ids.slice(0, 4)).replace(/[^a-zа-я一-龥]/g, ""));
  const property = fc.property(word, (word) => {
    const text = ` ${word}`;
    for (let pass = 0; pass < 2; pass++) {
      assertSameIds(tokenizer.encode(text, { addSpecialTokens: false }), twin(spellBytes(text)), text);
    }
  });
  fc.assert(property, { ...seeded(2000), examples: [["kapsamam"]] });
});
