/**
 * Sets of code points.
 *
 * @module
 */

/** Ascending boundaries: the set holds `[set[0], set[1])`, `[set[2], set[3])` and so on. */
export type CharSet = readonly number[];

export const CODE_POINTS = 0x110000;

export const EVERYTHING: CharSet = [0, CODE_POINTS];

/** From ranges that include both their ends, in any order. */
export function fromRanges(ranges: Iterable<readonly [first: number, last: number]>): CharSet {
  const set: number[] = [];
  for (const [first, last] of [...ranges].sort((a, b) => a[0] - b[0])) {
    if (set.length && first <= set.at(-1)!) set[set.length - 1] = Math.max(set.at(-1)!, last + 1);
    else set.push(first, last + 1);
  }
  return set;
}

export function* rangesOf(set: CharSet): Generator<[first: number, last: number]> {
  for (let index = 0; index < set.length; index += 2) yield [set[index], set[index + 1] - 1];
}

export function* membersOf(set: CharSet): Generator<number> {
  for (const [first, last] of rangesOf(set)) for (let member = first; member <= last; member++) yield member;
}

export const fromCodePoints = (members: Iterable<number>): CharSet =>
  fromRanges(Array.from(members, (member) => [member, member]));

export const codePointsOf = (text: string): number[] => Array.from(text, (character) => character.codePointAt(0)!);

export const fromCharacters = (characters: string): CharSet => fromCodePoints(codePointsOf(characters));

export const union = (...sets: CharSet[]): CharSet => fromRanges(sets.flatMap((set) => [...rangesOf(set)]));

export function complement(set: CharSet): CharSet {
  const opened = set[0] === 0 ? set.slice(1) : [0, ...set];
  return opened.at(-1) === CODE_POINTS ? opened.slice(0, -1) : [...opened, CODE_POINTS];
}

export const intersection = (...sets: CharSet[]): CharSet => complement(union(...sets.map(complement)));

export const without = (set: CharSet, ...others: CharSet[]): CharSet => intersection(set, complement(union(...others)));

export function has(set: CharSet, codePoint: number): boolean {
  let low = 0;
  for (let high = set.length; low < high;) {
    const middle = (low + high) >> 1;
    if (set[middle] <= codePoint) low = middle + 1;
    else high = middle;
  }
  return low % 2 === 1;
}
