/**
 * A split for a BPE model whose pipeline has none: between two characters that are neighbours in no token, no merge
 * can happen, so a cut there changes no id. That gives such models words to cache and places to resume at.
 *
 * @module
 */

import { DEAD, EDGE, START } from "../regex/dfa.ts";
import { type CharSet, complement, fromCharacters, membersOf, union } from "../unicode/char_set.ts";
import type { Splitter } from "./pattern_stages.ts";
import { isTextByte } from "./vocabulary.ts";

/** SentencePiece's mark for a space, the one character outside ASCII that gets a class of its own. */
const MARK = [0xe2, 0x96, 0x81];

/** Letters and digits go in groups, which keeps the table small. */
const GROUPS: CharSet[] = [[0x30, 0x3a], [0x41, 0x5b], [0x61, 0x7b]];

/** `keys` are the bytes of the tokens that text can reach. With `spellsBytes`, an unknown character is a barrier too. */
export function safeCuts(keys: [ArrayLike<number>, number][], readsBytes: boolean, spellsBytes: boolean): Splitter {
  const singles = [...membersOf(complement(union(...GROUPS, [0x80, 0x110000])))].map((code) => [code, code + 1]);
  // In bytes, a token may hold a part of the mark.
  const named = [...GROUPS, ...singles, ...readsBytes ? [] : [fromCharacters("▁")]];
  const classes = [[], ...named, complement(union(...named))];
  const other = classes.length - 1;
  const byteClasses = new Uint8Array(256).fill(other);
  classes.forEach((set, index) => set[0] < 0x80 && byteClasses.fill(index, set[0], set[1]));

  const joined = classes.map(() => new Set<number>());
  const knownBytes = new Set<number>();
  let markIsKnown = false;
  for (const [key] of keys) {
    if (key.length === 1) knownBytes.add(key[0]);
    for (let at = 0, previous = EDGE; at < key.length; at++) {
      if (!readsBytes && key[at] >> 6 === 2) continue;
      const isMark = !readsBytes && MARK.every((byte, offset) => key[at + offset] === byte);
      markIsKnown ||= isMark && key.length === MARK.length;
      const current = isMark ? other - 1 : byteClasses[key[at]];
      joined[previous].add(current);
      previous = current;
    }
  }

  // An unknown character may vanish or fuse with the next, so there is no cut on either side of one.
  const mayBeUnknown = new Set<number>();
  if (!spellsBytes) {
    byteClasses.forEach((index, byte) => isTextByte(byte) && !knownBytes.has(byte) && mayBeUnknown.add(index));
    if (!readsBytes && !markIsKnown) mayBeUnknown.add(other - 1);
  }

  // After the dead state and the start, the state is the class of the last character. Every prefix is a match.
  const stateAfter = (index: number): number => START + index;
  const joins = (previous: number, next: number): boolean =>
    next !== EDGE && (joined[previous].has(next) || mayBeUnknown.has(previous) || mayBeUnknown.has(next));
  const transitions = [
    classes.map(() => DEAD),
    classes.map((_, next) => next === EDGE ? DEAD : stateAfter(next) << 1),
    ...named.concat([[]]).map((_, index) =>
      classes.map((_, next) => (joins(index + 1, next) ? stateAfter(next) : DEAD) << 1 | 1)
    ),
  ];
  return { kind: "splitter", dfa: { classes, transitions }, behavior: "Isolated", invert: false, groupSize: 0 };
}
