import assert from "node:assert/strict";
import fc from "fast-check";
import {
  behavior,
  bpe,
  PLAIN_BYTES,
  regex,
  REVEALING_MODEL,
  smallText,
  smallTokenizer,
} from "../support/random_tokenizers.ts";
import { assertAgrees, assertDecodesAlike, assertSameIds, pairOf } from "../support/reference.ts";
import { anyIds, seeded } from "../support/texts.ts";

const texts = fc.array(smallText, { minLength: 12, maxLength: 12 });

/** Skips a case that the compiler refuses for one of its stated reasons, or that the reference does. */
async function pairUnlessRefused(parts) {
  try {
    return await pairOf(parts);
  } catch (error) {
    fc.pre(
      !/can be empty|match the empty string|folds to several|nothing to match|the same text|DFA|Oniguruma error/.test(
        error.message,
      ),
    );
    throw error;
  }
}

/** Whether the reference's own offsets are sound: they slip after a dropped or respelled character. */
function hasSoundOffsets({ model }) {
  return model.type !== "BPE" || (model.unk_token !== null && !model.byte_fallback);
}

Deno.test("random pipelines give the reference's ids, spans and text", async () => {
  const property = fc.asyncProperty(smallTokenizer, texts, anyIds(400), async (parts, texts, ids) => {
    const pair = await pairUnlessRefused(parts);
    const crashesOnNoTokens = JSON.stringify(parts.decoder).includes("BPEDecoder");
    for (const text of texts) {
      if (crashesOnNoTokens) assertSameIds(pair.ours.encode(text), (await pair.theirs.encode(text)).getIds(), text);
      else await assertAgrees(pair, text, { spans: hasSoundOffsets(parts) });
    }
    if (!crashesOnNoTokens) await assertDecodesAlike(pair, ids);
  });
  await fc.assert(property, seeded(150));
});

Deno.test("random pipelines give the same ids wherever a window ends", async () => {
  const property = fc.asyncProperty(smallTokenizer, texts, async (parts, texts) => {
    const { ours, theirs } = await pairUnlessRefused(parts);
    // An odd length moves the windows' ends through the text.
    const unit = texts.join("").padEnd(40, "ab ");
    const text = (unit.length % 2 ? unit : `${unit}a`).repeat(Math.ceil(36_000 / unit.length));
    const ids = (await theirs.encode(text)).getIds();
    assertSameIds(ours.encode(text), ids, text);
    // A limit shrinks the windows as it comes near.
    assert.equal(ours.count(text, { limit: ids.length }), ids.length);
  });
  await fc.assert(property, seeded(30));
});

Deno.test("random merges give the reference's ids", async () => {
  const long = fc.array(fc.constantFrom(..."aaabbc"), { maxLength: 60, size: "max" }).map((list) => list.join(""));
  const property = fc.asyncProperty(bpe, fc.array(long, { minLength: 20 }), async (model, texts) => {
    const pair = await pairOf({ model });
    for (const text of texts) await assertAgrees(pair, text);
  });
  await fc.assert(property, seeded(150));
});

async function assertSplitsAlike(Regex, behavior, invert, texts) {
  const pretokenizers = [{ type: "Split", pattern: { Regex }, behavior, invert }, PLAIN_BYTES];
  const pair = await pairUnlessRefused({ pre_tokenizer: { type: "Sequence", pretokenizers }, model: REVEALING_MODEL });
  // The last text spans several of the scanner's blocks.
  for (const text of [...texts, texts.join("").slice(0, 100)]) await assertAgrees(pair, text);
}

Deno.test("random patterns split where the reference's do", async () => {
  await fc.assert(fc.asyncProperty(regex, behavior, fc.boolean(), texts, assertSplitsAlike), seeded(150));
});

Deno.test("random patterns that cut words, and so get the scan stage, split where the reference's do", async () => {
  const ending = fc.constantFrom("a", " ", String.raw`\s+(?!\S)|\s+`, String.raw`\S|\s`);
  const cutsWords = fc.tuple(regex, ending).map((parts) => parts.join("|"));
  const scanned = fc.constantFrom("Isolated", "Removed");
  await fc.assert(fc.asyncProperty(cutsWords, scanned, fc.boolean(), texts, assertSplitsAlike), seeded(150));
});

Deno.test("random decoders give the reference's text one id at a time", async () => {
  const property = fc.asyncProperty(smallTokenizer, anyIds(60), async ({ model, decoder }, ids) => {
    const { ours, theirs } = await pairUnlessRefused({ model, decoder });
    // The reference crashes on a BPEDecoder with no tokens, and the two may differ on bytes that are not UTF-8.
    fc.pre(!JSON.stringify(decoder).includes("BPEDecoder"));
    const expected = await theirs.decode(ids, false);
    fc.pre(!expected.includes("\ufffd"));
    const stream = ours.decoder();
    assert.equal(ids.map((id) => stream.push(id)).join("") + stream.flush(), expected);
  });
  await fc.assert(property, seeded(200));
});
