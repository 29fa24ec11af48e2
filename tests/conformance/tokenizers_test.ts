/** Every public tokenizer against the reference: on the corpus, on random text, and on llama.cpp's published ids. */

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "../../src/runtime/mod.ts";
import { assertAgreesOnRandomText } from "../support/differential.ts";
import { LARGE_MODELS, sourceFiles, testArtifact } from "../support/models.ts";
import { assertSameIds, reference } from "../support/reference.ts";

const SHARED = join(import.meta.dirname, "../../../shared");

const CORPUS = ["english", "code", "cjk", "multilingual"].map((name) =>
  readFileSync(join(SHARED, `corpus/${name}.txt`), "utf8")
);

/** By tokenizer, the name of llama.cpp's cases for it. */
const LLAMA_CPP = {
  "command_r_plus": "command-r",
  "llama3_1": "llama-bpe",
  "qwen3": "qwen2",
  "gemma3": "gemma-4",
  "public llama2": "llama-spm",
  "public phi-3-mini": "phi-3",
  "public gpt2": "gpt-2",
  "public bert-base-uncased": "bert-bge",
  "public falcon": "falcon",
  "public mpt": "mpt",
};

/** The reference's offsets slip after a byte that has no token. */
const LACK_BYTES = ["public falcon"];

const TOKENIZERS = [
  ...LARGE_MODELS.map((name) => ({ name, read: () => sourceFiles(name)["tokenizer.json"] })),
  ...readdirSync(join(SHARED, "tokenizers"))
    .map((name) => ({ name: `public ${name}`, path: join(SHARED, "tokenizers", name, "tokenizer.json") }))
    .filter(({ path }) => existsSync(path))
    .map(({ name, path }) => ({ name, read: () => readFileSync(path) })),
];

/** Texts of about 40,000 characters that end at line ends: several windows for us, and light on the reference. */
const documentsOf = (text) => text.match(/[^]{1,40000}.*\n?/gu);

for (const { name, read } of TOKENIZERS) {
  Deno.test(`${name} conforms`, async (t) => {
    const json = read();
    const ours = await load(await testArtifact(`${name} alone`, { "tokenizer.json": json }));
    const theirs = reference(json);

    await t.step(
      "on random text",
      () => assertAgreesOnRandomText({ ours, theirs }, { spans: !LACK_BYTES.includes(name) }),
    );

    await t.step("on the whole corpus", async () => {
      for (const documents of CORPUS.map(documentsOf)) {
        const expected = (await theirs.encodeBatch(documents)).map((encoding) => encoding.getIds());
        const texts = await theirs.decodeBatch(expected, false);
        documents.forEach((document, index) => {
          assertSameIds(ours.encode(document), expected[index], document);
          assert.ok(ours.decode(expected[index]) === texts[index], `document ${index} decodes differently`);
        });
      }
    });

    if (!LLAMA_CPP[name]) return;
    await t.step("on llama.cpp's cases", () => {
      const file = (ending) =>
        readFileSync(join(SHARED, `cases/llamacpp/ggml-vocab-${LLAMA_CPP[name]}.gguf.${ending}`), "utf8");
      const texts = file("inp").split("\n__ggml_vocab_test__\n").slice(0, -1);
      const lines = file("out").split("\n");
      assert.ok(texts.length >= 45);
      texts.forEach((text, index) => {
        assertSameIds(
          ours.encode(text, { addSpecialTokens: false }),
          lines[index].match(/\d+/g)?.map(Number) ?? [],
          text,
        );
      });
    });
  });
}
