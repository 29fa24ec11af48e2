/**
 * Unicode as the reference sees it. Nothing here asks the host, so every runtime compiles the same artifact.
 *
 * @module
 */

import { type CharSet, complement, EVERYTHING, fromCharacters, fromRanges, union } from "./char_set.ts";
import * as data from "./data.ts";

function unpackSet(packed: string): CharSet {
  let edge = 0;
  return packed.split(",").map((distance) => edge += parseInt(distance, 36));
}

const unpackSets = (packed: Record<string, string>): Record<string, CharSet> =>
  Object.fromEntries(Object.entries(packed).map(([name, set]) => [name, unpackSet(set)]));

/** Rows of a character and what it maps to. */
function unpackRows(packed: string): [character: number, values: number[]][] {
  return packed.split(" ").map((row) => {
    const [character, ...values] = row.split(",").map((cell) => parseInt(cell, 36));
    return [character, values];
  });
}

/** Property names are compared without case, spaces, hyphens and underscores. */
const loosely = (name: string): string => name.toLowerCase().replace(/[ _-]/g, "");

const NAMES = new Map(
  [...Object.keys(data.PROPERTIES_16).map((name) => [name, name]), ...Object.entries(data.PROPERTY_ALIASES)]
    .flatMap(([alias, name]) => [[loosely(alias), name], [loosely(name), name]]),
);

/** `\p{name}` in a pattern: a general category, a script or a binary property, of Unicode 16. */
export function findProperty(name: string): CharSet | undefined {
  if (loosely(name) === "any") return EVERYTHING;
  if (loosely(name) === "ascii") return [0, 0x80];
  const known = NAMES.get(loosely(name));
  if (known === undefined) return undefined;
  if (known === "LC") return properties("Lu", "Ll", "Lt");
  if (known.length > 1) return unpackSet(data.PROPERTIES_16[known]);
  return properties(...Object.keys(data.PROPERTIES_16).filter((key) => key.length === 2 && key[0] === known));
}

/** The union of properties that are known to exist. */
export const properties = (...names: string[]): CharSet => union(...names.map((name) => findProperty(name)!));

export const WHITE_SPACE: CharSet = properties("White_Space");

/** `\w` to Rust's regex crate, which the reference uses for `single_word` and `Whitespace`. */
export const rustWord = (): CharSet => properties("Alphabetic", "M", "Nd", "Pc", "Join_Control");

/** What `Digits` splits at. */
export const numeric = (): CharSet => unpackSet(data.SETS.number17);

/** What `StripAccents` removes. */
export const combiningMarks = (): CharSet => unpackSet(data.SETS.mark9);

/** What `BertNormalizer` removes as accents. */
export const nonspacingMarks = (): CharSet => unpackSet(data.SETS.nonspacingMark8);

/** What `BertNormalizer` takes for control characters. */
export const controls = (): CharSet => unpackSet(data.SETS.other8);

/** What `Punctuation` and `BertPreTokenizer` split at. */
export const punctuation = (): CharSet => union(unpackSet(data.SETS.punctuation8), fromCharacters("$+<=>^`|~"));

/** The scripts that `UnicodeScripts` knows, and the characters that are in none. */
export function scripts(): { known: Record<string, CharSet>; none: CharSet } {
  const known = unpackSets(data.SCRIPTS_9);
  return { known, none: complement(union(...Object.values(known))) };
}

export const graphemeProperties = (): Record<string, CharSet> => unpackSets(data.GRAPHEME_PROPERTIES_17);

/** Character by character, so a final sigma is not special. */
export const lowercase = (): Map<number, number[]> => new Map(unpackRows(data.LOWERCASE_17)).set(0x130, [0x69, 0x307]);

/** Simple and full foldings; a character can have one of each. */
export const caseFoldings = (): [character: number, folded: number[]][] => unpackRows(data.CASE_FOLDING_16);

export const HANGUL_SYLLABLES: CharSet = fromRanges([[0xac00, 0xd7a3]]);

/** What the four normal forms are made from, as of Unicode 9. */
export interface NormalizationData {
  combiningClasses: Map<number, number>;
  canonical: Map<number, number[]>;
  compatibility: Map<number, number[]>;
  /** Characters that decompose and never compose again. */
  excluded: CharSet;
}

export const normalizationData = (): NormalizationData => ({
  combiningClasses: new Map(unpackRows(data.COMBINING_CLASSES_9).map(([character, [value]]) => [character, value])),
  canonical: new Map(unpackRows(data.CANONICAL_DECOMPOSITIONS_9)),
  compatibility: new Map(unpackRows(data.COMPATIBILITY_DECOMPOSITIONS_9)),
  excluded: unpackSet(data.SETS.compositionExclusion),
});
