/** Hugging Face's own tokenizer, and the comparison of ours with it. */

import assert from "node:assert/strict";
import { Tokenizer as Reference } from "tokenizers";
import { compile } from "../../src/compile/mod.ts";
import { load } from "../../src/runtime/mod.ts";

/** The reference for a `tokenizer.json`, without the truncation and padding that edgetok never applies. */
export function reference(json) {
  const tokenizer = Reference.fromString(typeof json === "string" ? json : new TextDecoder().decode(json));
  tokenizer.disableTruncation();
  tokenizer.disablePadding();
  return tokenizer;
}

/** A `tokenizer.json` with only the parts given. */
export function tokenizerJson(parts) {
  const empty = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null };
  return JSON.stringify({ version: "1.0", added_tokens: [], ...empty, ...parts });
}

/** Ours and the reference, from the parts of a `tokenizer.json`. */
export async function pairOf(parts) {
  const json = tokenizerJson(parts);
  return { ours: await load(await compile({ "tokenizer.json": json })), theirs: reference(json) };
}

/** Asserts that the ids, the count and the decoded text are the reference's, and with `spans` the offsets too. */
export async function assertAgrees({ ours, theirs }, text, { spans = false } = {}) {
  const encoding = await theirs.encode(text);
  const ids = encoding.getIds();
  assertSameIds(ours.encode(text), ids, text);
  assert.equal(ours.count(text), ids.length);
  await assertDecodesAlike({ ours, theirs }, ids);
  if (!spans) return;
  // The reference counts code points.
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  const tokens = ours.tokenize(text);
  assertSameIds(tokens.ids, ids, text);
  const expected = encoding.getOffsets().map(([start, end]) => `${units[start]}-${units[end]}`);
  assertSameIds(ids.map((_, index) => `${tokens.starts[index]}-${tokens.ends[index]}`), expected, text);
}

export async function assertDecodesAlike({ ours, theirs }, ids) {
  for (const skipSpecialTokens of [false, true]) {
    assert.equal(ours.decode(ids, { skipSpecialTokens }), await theirs.decode(ids, skipSpecialTokens));
  }
}

/** Like `deepEqual`, with a message that stays short for a long text. */
export function assertSameIds(actual, expected, text) {
  let index = 0;
  while (index < expected.length && actual[index] === expected[index]) index++;
  if (index === expected.length && actual.length === expected.length) return;
  const near = (list) => Array.from(list.slice(Math.max(0, index - 3), index + 6)).join(" ");
  assert.fail(`At token ${index} of ${JSON.stringify(text.slice(0, 200))}: ${near(actual)}, not ${near(expected)}`);
}
