/** Everything in the pipeline that depends on Unicode's tables, compared with the reference character by character. */

import assert from "node:assert/strict";
import { PLAIN_BYTES, REVEALING_MODEL } from "./random_tokenizers.ts";
import { pairOf } from "./reference.ts";

const splitBy = (step) => ({ pre_tokenizer: { type: "Sequence", pretokenizers: [step, PLAIN_BYTES] } });
const removing = (Regex) => splitBy({ type: "Split", pattern: { Regex }, behavior: "Removed", invert: false });
const normalizedBy = (normalizer) => ({ normalizer, pre_tokenizer: PLAIN_BYTES });
const addedToken = (flags) => ({
  pre_tokenizer: PLAIN_BYTES,
  added_tokens: [{
    id: 512,
    content: "<x>",
    single_word: false,
    lstrip: false,
    rstrip: false,
    normalized: false,
    special: true,
    ...flags,
  }],
});

const alone = (character) => character;
/** Between marks of two classes, after a letter that they compose with. */
const amongMarks = (character) => `a\u0301${character}\u0323 ${character}\u0301`;

const PATTERNS = String
  .raw`\s \d \w [\w] \h . \p{L} \p{Lu} \p{Ll} \p{Lt}|\p{Lm} \p{Lo} \p{M} \p{N} \p{P} \p{S} \p{Z} \p{C}
  \p{Han} \p{Latin}|\p{Hiragana} \p{Emoji} [[:alpha:]] [[:alnum:]] [[:punct:]] [[:upper:]] [[:lower:]] [[:cntrl:]]
  [[:space:][:digit:]] [\p{L}&&[^\p{Han}]] (?i:[a-z]) (?i:s|t|k|é|σ|ǆ) (?i:[^a-z])`.split(/\s+/);

const CASES = [
  ...PATTERNS.map((pattern) => [`the pattern ${pattern}`, removing(pattern), alone]),
  ["the pattern \\b", removing(String.raw`a\b`), (character) => `a${character}`],
  ...["NFC", "NFD", "NFKC", "NFKD"].map((type) => [type, normalizedBy({ type }), amongMarks]),
  ...["Lowercase", "StripAccents", "Nmt"].map((type) => [type, normalizedBy({ type }), alone]),
  [
    "BertNormalizer",
    normalizedBy({
      type: "BertNormalizer",
      clean_text: true,
      handle_chinese_chars: true,
      strip_accents: null,
      lowercase: true,
    }),
    alone,
  ],
  ...["BertPreTokenizer", "Whitespace"].map((type) => [type, splitBy({ type }), (character) => `a${character}`]),
  ["Digits", splitBy({ type: "Digits", individual_digits: true }), (character) => `a${character}`],
  [
    "UnicodeScripts",
    splitBy({ type: "UnicodeScripts" }),
    (character) => `a${character}${character}語${character}.${character}`,
  ],
  ["single_word", addedToken({ single_word: true }), (character) => `<x>${character} `],
  ["rstrip", addedToken({ rstrip: true }), (character) => `<x>${character}`],
];

/** Asserts that the two give the same ids for `frame` around each chosen character, and names those that differ. */
export async function assertAgreesOnCharacters({ ours, theirs }, frame, isChosen) {
  const characters = [];
  for (let codePoint = 0; codePoint < 0x110000; codePoint++) {
    if (codePoint >> 11 !== 0xd800 >> 11 && isChosen(codePoint)) characters.push(String.fromCodePoint(codePoint));
  }
  const differing = async (groups) => {
    const texts = groups.map((group) => group.map(frame).join(""));
    const expected = await theirs.encodeBatch(texts);
    return groups.filter((_, index) => {
      const [actual, ids] = [ours.encode(texts[index]), expected[index].getIds()];
      return actual.length !== ids.length || ids.some((id, at) => id !== actual[at]);
    });
  };
  for (let start = 0; start < characters.length; start += 8192) {
    const groups = [0, 2048, 4096, 6144].map((offset) => characters.slice(start + offset, start + offset + 2048));
    const suspects = (await differing(groups)).flat();
    if (!suspects.length) continue;
    const culprits = (await differing(suspects.map((character) => [character]))).flat();
    assert.fail(
      `Differs near U+${suspects[0].codePointAt(0).toString(16)}: ${
        culprits.map((c) => c.codePointAt(0).toString(16))
      }`,
    );
  }
}

export function unicodeTests(isChosen) {
  for (const [name, parts, frame] of CASES) {
    Deno.test(`${name} treats characters as the reference does`, async () => {
      await assertAgreesOnCharacters(await pairOf({ model: REVEALING_MODEL, ...parts }), frame, isChosen);
    });
  }
}
