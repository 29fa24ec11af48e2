/** Cuts a text down to a budget of tokens, reading little more of it than is kept. */

import { EdgetokError } from "../format/errors.ts";
import { type Encoder, gaplessBoundaries } from "./boundaries.ts";
import { checkAmount, type TextOptions } from "./options.ts";

/** Options of `truncate`. */
export interface TruncateOptions extends TextOptions {
  /** Which end of the text to keep. Default: "start". */
  keep?: "start" | "end";
}

/** What `truncate` kept. */
export interface Truncation {
  /** A prefix or suffix of the original. */
  text: string;
  /** Its own count, with BOS and EOS if those are added. */
  count: number;
  /** Whether anything was cut off. */
  truncated: boolean;
}

/** Tokens this near to a window's edge, in UTF-16 units, may belong to a word or an added token that was cut short. */
const MARGIN = 128;

/** A text with more units than this for each token of the budget is not counted whole on the chance that it fits. */
const LONGEST_TOKEN = 1024;

/** Returns a prefix or suffix of `text` whose own count is within `maxTokens`, and close to it. */
export function truncate(encoder: Encoder, text: string, maxTokens: number, options: TruncateOptions = {}): Truncation {
  const { keep = "start", addSpecialTokens, specialTokens } = options;
  if (keep !== "start" && keep !== "end") throw new RangeError(`keep must be "start" or "end", not ${keep}`);
  checkBudget(encoder, text, maxTokens, options);
  if (text.length <= maxTokens * LONGEST_TOKEN && specialTokens !== "reject") {
    const count = encoder.count(text, { addSpecialTokens, specialTokens, limit: maxTokens });
    if (count <= maxTokens) return { text, count, truncated: false };
  }
  return fit(encoder, text, maxTokens, { keep, addSpecialTokens, specialTokens });
}

/** Throws unless `text` is a string and `maxTokens` has room for BOS and EOS. */
export function checkBudget(encoder: Encoder, text: string, maxTokens: number, options: TextOptions): void {
  if (typeof text !== "string") throw new TypeError(`text must be a string, not ${typeof text}`);
  const added = addedCount(encoder, options);
  if (checkAmount("maxTokens", maxTokens) >= added) return;
  throw new EdgetokError(
    "budget_too_small",
    `Cannot fit a text in ${maxTokens} tokens: the model adds ${added} of its own; raise the budget or leave them out`,
  );
}

/** The search behind `truncate`, for arguments that have been checked. */
export function fit(encoder: Encoder, text: string, maxTokens: number, options: TruncateOptions): Truncation {
  const { keep, ...counting } = options;
  const fromEnd = keep === "end";
  const take = (length: number) => fromEnd ? text.slice(Math.max(text.length - length, 0)) : text.slice(0, length);
  const room = maxTokens - addedCount(encoder, options);
  // "reject" is for the text that is kept, not for whatever else a window happens to hold.
  const specialTokens = options.specialTokens === "reject" ? "parse" : options.specialTokens;

  for (let size = room * 5 + MARGIN * 1.5;; size *= 2) {
    const window = take(size);
    const spans = encoder.tokenize(window, { addSpecialTokens: false, specialTokens });
    const boundaries = gaplessBoundaries(spans, window.length);
    const total = spans.starts.length;
    const lengthOf = (tokens: number): number => {
      if (tokens >= total) return window.length;
      if (tokens <= 0) return 0;
      const index = fromEnd ? total - tokens : tokens;
      let cut = boundaries[index];
      // Spaces that were trimmed off a span belong to the token after them.
      while (cut > spans.ends[index - 1] && window[cut - 1] === " ") cut--;
      return fromEnd ? window.length - cut : cut;
    };
    if (size < text.length && lengthOf(room) + MARGIN > size) continue;

    // On its own a slice can count more: it may gain a prefix space, or hold all of a character that was shared.
    for (let tokens = room;;) {
      const kept = take(lengthOf(tokens));
      const count = encoder.count(kept, counting);
      if (count <= maxTokens || kept === "") return { text: kept, count, truncated: kept.length < text.length };
      tokens -= Math.ceil((count - maxTokens) / 2);
    }
  }
}

function addedCount({ info }: Encoder, { addSpecialTokens = true }: TextOptions): number {
  return addSpecialTokens ? info.before.length + info.after.length : 0;
}
