/**
 * What `(?i)` means.
 *
 * @module
 */

import { Refusal } from "../refusal.ts";
import { type CharSet, fromCodePoints, has, union } from "../unicode/char_set.ts";
import { caseFoldings } from "../unicode/properties.ts";
import { choice, type Expression, oneOf, sequence } from "./expression.ts";

const FOLDINGS = caseFoldings();
const SIMPLE = FOLDINGS.filter(([, folded]) => folded.length === 1);
/** Such as ß, which Oniguruma matches with "ss". */
const EXPANDING = FOLDINGS.filter(([, folded]) => folded.length > 1);

const refusal = (): Refusal => new Refusal("ignores case where one character folds to several, which is not supported");

/** A set with every character that folds like one of its members. */
export function withOtherCases(set: CharSet): CharSet {
  const folded = union(set, fromCodePoints(SIMPLE.filter(([from]) => has(set, from)).map(([, [to]]) => to)));
  return union(folded, fromCodePoints(SIMPLE.filter(([, [to]]) => has(folded, to)).map(([from]) => from)));
}

/** Refuses a set that Oniguruma would also match with several characters. */
export function checkSingleFolds(set: CharSet): CharSet {
  if (EXPANDING.some(([character]) => has(set, character))) throw refusal();
  return set;
}

/** A run of literal characters as Oniguruma matches it without case, where "ss" also matches ß. */
export function foldedLiteral(codePoints: number[]): Expression {
  const sets = codePoints.map((codePoint) => checkSingleFolds(withOtherCases([codePoint, codePoint + 1])));
  const ligaturesAt = (index: number): typeof EXPANDING =>
    EXPANDING.filter(([, folded]) => folded.every((part, offset) => has(sets[index + offset] ?? [], part)));
  const parts: Expression[] = [];
  for (let index = 0; index < sets.length; index++) {
    const ligatures = ligaturesAt(index);
    if (!ligatures.length) {
      parts.push(oneOf(sets[index]));
      continue;
    }
    // Where such pairs overlap, as in "ffi", Oniguruma's answer depends on details of its optimizer.
    const isPlainPair = ligatures.every(([, folded]) => folded.length === 2 && folded.every((part) => part < 0x80));
    if (!isPlainPair || ligaturesAt(index + 1).length) throw refusal();
    const pair = sequence(oneOf(sets[index]), oneOf(sets[++index]));
    parts.push(choice(pair, oneOf(fromCodePoints(ligatures.map(([character]) => character)))));
  }
  return sequence(...parts);
}
