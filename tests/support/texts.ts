/** Seeded random text of the kinds that break tokenizers. */

import process from "node:process";
import fc from "fast-check";

/** Settings for `fc.assert`. `FUZZ_SEED` and `FUZZ_SCALE` make a longer hunt of the same tests. */
export const seeded = (runs) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Math.ceil(runs * Number(process.env.FUZZ_SCALE ?? 1)),
  includeErrorInReport: true,
});

export const PROSE = [
  "It's 9:45, and they'RE sure we'll ship 1234567 units for $3.50... Aren't they?!",
  "def area(r):\r\n    return 3.14159 * r ** 2  # πr²\n\n\n\tpass   \n",
  '<table><tr><td>a</td> </tr></table> {"k": [1, 2]} https://example.com/a_b?q=%20#top',
  "東京で寿司を食べた。ラーメン！我们去北京，看长城。한국어 문장입니다.",
  "Съешь же ещё этих мягких булок. ΟΔΟΣ İstanbul Straße ǅ kapsamam có nhiều việc hợp lý",
  "नमस्ते दुनिया क्षत्रिय, مَرْحَبًا بالعالم ٣٤, สวัสดีน้ำ שָׁלוֹם",
  "👩‍💻 🇯🇵🇺 👍🏽 ❤️ 𠮷野家 ﬁn ½ Ⅷ １２ ㍿ ﷺ ``quoted'' ▁▁x",
];

const AWKWARD = [
  ...' \t\n\r\v\f\0\x01\x1f\x7f\x85\xa0\xad\u1680\u2003\u200b\u200d\u2028\u202f\u3000\ufeff\ufffd\ufe0f"▁Ġ<|>#ſKẞ',
  ..."\u0301\u0323\u0308\u0334\u0344\u0345\u05b0\u0f73\u1dfb\u1112\u1161\u11ab\u212b\u0958\u3099\uff9e\u32ff\u0600",
  ...["  ", "   ", "\r\n", "'s", "'LL", "'", "é", "한", "1", "007", "\ud83e", "\udda6", "\u{10ffff}", "\u{323b0}"],
];

const between = (min, max) => fc.integer({ min, max }).map((codePoint) => String.fromCodePoint(codePoint));

const excerpt = fc.tuple(fc.constantFrom(...PROSE), fc.nat(70), fc.nat(40))
  .map(([text, start, length]) => [...text].slice(start, start + length).join(""));

/** Real text, odd characters, any code points, runs, and the `extras` whole or in part. */
export function awkwardText(extras = []) {
  const short = fc.oneof(fc.constantFrom(...AWKWARD), between(0x20, 0x7e), between(0x80, 0x33ff), between(0, 0x10ffff));
  const run = fc.tuple(short, fc.integer({ min: 2, max: 70 })).map(([text, count]) => text.repeat(count));
  const parts = [excerpt, excerpt, short, short, short, run];
  if (extras.length) {
    const extra = fc.nat(extras.length - 1).map((index) => extras[index]);
    parts.push(extra, extra, fc.tuple(extra, fc.integer({ min: -6, max: 6 })).map(([text, cut]) => text.slice(cut)));
  }
  return fc.array(fc.oneof(...parts), { maxLength: 14, size: "max" }).map((list) => list.join(""));
}

/** Ids from all over a vocabulary, and just past it. */
export const anyIds = (size) => fc.array(fc.noBias(fc.nat(size + 2)), { maxLength: 24, size: "max" });
