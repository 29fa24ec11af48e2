/** The options of every call, and their checks. */

/** What a special token typed in the text can become: its id, ordinary text, or an error. */
export const SPECIAL_TOKEN_MODES = ["parse", "text", "reject"] as const;

/** One of {@link SPECIAL_TOKEN_MODES}. */
export type SpecialTokenMode = typeof SPECIAL_TOKEN_MODES[number];

/** A string, or its UTF-8 bytes. */
export type Text = string | Uint8Array;

/** Options of every call that reads text. */
export interface TextOptions {
  /** Whether to add the model's BOS and EOS. Default: true. */
  addSpecialTokens?: boolean;
  /** What a special token typed in the text becomes. Default: "parse". */
  specialTokens?: SpecialTokenMode;
}

/** The parts of a string that someone else wrote, such as the messages of a rendered chat. */
export interface Untrusted {
  /** `[start, end)` in UTF-16 units, in ascending order. */
  ranges: readonly (readonly [start: number, end: number])[];
  /** Added tokens to treat as special, by id. */
  controlIds?: readonly number[];
}

/** Options of `encode`, `encodeInto` and `tokenize`. */
export interface EncodeOptions extends TextOptions {
  /** Applies `specialTokens` only to tokens that touch these ranges of a string; elsewhere they are parsed. */
  untrusted?: Untrusted;
  /** Fail with `too_many_tokens` as soon as there are more ids than this. */
  maxIds?: number;
}

/** Options of `count` and `counter`. */
export interface CountOptions extends Omit<EncodeOptions, "maxIds"> {
  /** Stop early, and return `limit + 1`, if the text has more tokens than this. */
  limit?: number;
}

/** Options of `decode` and `decoder`. */
export interface DecodeOptions {
  /** Whether to leave special tokens out. Default: false. */
  skipSpecialTokens?: boolean;
}

/** Throws unless `value` is a whole number from 0 up, or `Infinity`. */
export function checkAmount(name: string, value: number): number {
  if (typeof value !== "number") throw new TypeError(`${name} must be a number, not ${typeof value}`);
  if (value >= 0 && Math.floor(value) === value) return value;
  throw new RangeError(`${name} must be a whole number from 0 up, not ${value}`);
}
