/** Cuts a text into slices that each fit a budget of tokens, one at a time. */

import { EdgetokError } from "../format/errors.ts";
import type { Encoder } from "./boundaries.ts";
import { checkAmount, type TextOptions } from "./options.ts";
import { checkBudget, fit } from "./truncate.ts";

/** Options of `chunk`. */
export interface ChunkOptions extends TextOptions {
  /** The most tokens in a chunk, with BOS and EOS if those are added. */
  maxTokens: number;
  /** How many tokens of a chunk the next one repeats; fewer where that would leave no room to advance. Default: 0. */
  overlap?: number;
}

/** One slice of a text. */
export interface Chunk {
  /** The original's `slice(start, end)`. */
  text: string;
  /** In UTF-16 units. */
  start: number;
  /** In UTF-16 units, exclusive. */
  end: number;
  /** The slice's own count, with BOS and EOS if those are added. */
  count: number;
}

/** Where a chunk should end, best first, each with the share of its new text that it may give up to end there. */
const BREAKS: [pattern: RegExp, share: number][] = [
  [/\n[^\S\n]*\n|\u2029/g, 0.3],
  [/[.!?…।؟]["'”’»)\]]*(?=\s)|[。！？][」』”’）]*/g, 0.25],
  [/\n/g, 0.25],
  [/\S(?=\s)|[，、；]/g, 0.5],
];

/** Returns slices that cover `text`, each within `maxTokens` when counted alone. Arguments are checked at once. */
export function chunk(encoder: Encoder, text: string, options: ChunkOptions): IterableIterator<Chunk> {
  const { maxTokens, overlap = 0, addSpecialTokens, specialTokens } = options;
  checkBudget(encoder, text, maxTokens, options);
  if (checkAmount("overlap", overlap) >= maxTokens) {
    throw new EdgetokError(
      "budget_too_small",
      `Cannot cut chunks of ${maxTokens} tokens with an overlap of ${overlap}: the overlap must be below the budget`,
    );
  }
  return chunks(encoder, text, maxTokens, overlap, { addSpecialTokens, specialTokens });
}

function* chunks(
  encoder: Encoder,
  text: string,
  maxTokens: number,
  overlap: number,
  options: TextOptions,
): Generator<Chunk> {
  const slice = (start: number, end: number): Chunk => {
    const part = text.slice(start, end);
    return { text: part, start, end, count: encoder.count(part, options) };
  };

  /** The fullest chunk that repeats the end of `last`, and both starts and ends after it. */
  const fullest = (last: Chunk): Chunk => {
    for (let repeat = overlap, step = 1;; repeat -= step, step *= 2) {
      const shared = repeat > 0
        ? fit(encoder, last.text, repeat, { ...options, addSpecialTokens: false, keep: "end" })
        : null;
      if (shared && !shared.truncated && last.end > 0) continue;
      const start = last.end - (shared?.text.length ?? 0);
      const { text: part, count } = fit(encoder, text.slice(start), maxTokens, options);
      if (start + part.length > last.end) return { text: part, start, end: start + part.length, count };
      if (start < last.end) continue;

      // Not even one token fits on its own, but its first character still may.
      const character = slice(start, start + (text.codePointAt(start)! > 0xffff ? 2 : 1));
      if (character.count <= maxTokens) return character;
      throw new EdgetokError(
        "budget_too_small",
        `Cannot cut chunks of ${maxTokens} tokens: the character at ${start} needs ${character.count}; raise the budget`,
      );
    }
  };

  for (let last: Chunk = { text: "", start: 0, end: 0, count: 0 }; last.end < text.length;) {
    let next = fullest(last);
    if (next.end < text.length) {
      // What the next chunk will repeat must stay in this one, so only the rest can be given up.
      const spare = Math.min(next.end - last.end, next.text.length * (1 - overlap / maxTokens));
      const end = lastBreak(text, next.end, spare);
      const shorter = end < next.end ? slice(next.start, end) : next;
      if (shorter.count <= maxTokens) next = shorter;
    }
    last = next;
    yield { ...next };
  }
}

/** The best place to end within `spare` units before `limit`, or else `limit`. */
function lastBreak(text: string, limit: number, spare: number): number {
  for (const [pattern, share] of BREAKS) {
    // One unit more on each side, to see a break that falls exactly on either end.
    const from = limit - Math.floor(spare * share) - 1;
    let best = 0;
    for (const match of text.slice(from, limit + 1).matchAll(pattern)) {
      const end = from + match.index + match[0].length;
      if (end <= limit) best = end;
    }
    if (best > 0) return best;
  }
  return limit;
}
