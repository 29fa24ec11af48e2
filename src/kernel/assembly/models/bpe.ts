// deno-lint-ignore-file verbatim-module-syntax -- AssemblyScript has no `import type`.
/**
 * BPE without merging.
 *
 * A row of tokens is the encoding of its text exactly if each two neighbours are the encoding of theirs. So take the
 * longest token that can follow the one before, and step back when there is none. Every prefix has one encoding, so
 * no position is reached twice, and the search is linear.
 */

import { pairHash } from "../bloom";
import { emit, spoil } from "../ring";
import { job, Scratch } from "../stage";
import { longestMatch, matchLength, matchValue, wholeMatch } from "../tables";
import { characterLength } from "../utf8";
import { byteSymbol, mergeWithHeap, Part } from "./heap_merge";
import { Bpe, BpeFlag, isOutOfOrder, leftPart, mergeOf, rightPart, tokenId } from "./merge_table";

/** Recent answers of `meetsByHeap`: a pair of symbols, over a bit for the answer and a bit that is always set. */
const VERDICT_BITS: u32 = 12;
const VERDICTS = memory.data(8 << VERDICT_BITS, 64);

export function clearVerdicts(): void {
  memory.fill(VERDICTS, 0, 8 << VERDICT_BITS);
}

export function encodeBpe(model: Bpe): usize {
  const start = model.start;
  const end = model.end;
  if (!model.last) return start;
  if (!(model.flags & BpeFlag.Irregular)) {
    if (!encodeBySearch(model, start, end)) encodeByHeap(model, start, end);
    return end;
  }
  const whole = model.flags & BpeFlag.IgnoreMerges ? wholeMatch(model.trie, start, end) : 0;
  if (whole) emit(model, matchValue(whole), start, end);
  else encodeByHeap(model, start, end);
  return end;
}

function encodeByHeap(model: Bpe, start: usize, end: usize): void {
  for (let at = mergeWithHeap(model, start, end); at; at = changetype<Part>(at).next) {
    const part = changetype<Part>(at);
    emit(model, tokenId(model.record(part.symbol)), part.start, part.end);
  }
}

/** Emits nothing and returns false if a character has neither a token nor bytes to stand in for it. */
function encodeBySearch(model: Bpe, start: usize, end: usize): bool {
  const trie = model.trie;
  let match = longestMatch(trie, start, end);
  if (matchLength(match) == end - start) {
    // The trie holds a token that merging never reaches only if merges are ignored for a whole piece. The same
    // text as a part of one has other ids, so neither may be cached.
    const isReachable = matchValue(match) >= model.firstReachable;
    if (!isReachable) spoil();
    if (isReachable || !job.inParts) {
      emit(model, tokenId(model.record(matchValue(match))), start, end);
      return true;
    }
  }

  // The matches taken so far, which cover [start, at).
  const bottom = model.scratch(Scratch.First, (end - start) * 4);
  let top = bottom;
  let at = start;
  while (true) {
    if (match) {
      if (matchValue(match) >= model.firstReachable && (top == bottom || meets(model, load<u32>(top - 4), match, at))) {
        store<u32>(top, match);
        top += 4;
        at += matchLength(match);
        if (at == end) break;
        match = longestMatch(trie, at, end);
        continue;
      }
      while (!(match = longestMatch(trie, at, at + matchLength(match) - 1))) {
        // Nothing fits here. That cannot happen at `start`, since the text has an encoding.
        top -= 4;
        match = load<u32>(top);
        at -= matchLength(match);
      }
    } else {
      // No token holds this character, so what lies before it is settled.
      if (!(model.flags & BpeFlag.SpellsBytes)) return false;
      emitMatches(model, bottom, top, start);
      top = bottom;
      start = at + characterLength(at);
      for (; at < start; at++) emit(model, tokenId(model.record(byteSymbol(model, at))), at, at + 1);
      if (at == end) break;
      match = longestMatch(trie, at, end);
    }
  }
  emitMatches(model, bottom, top, start);
  return true;
}

function emitMatches(model: Bpe, matches: usize, matchesEnd: usize, at: usize): void {
  for (; matches < matchesEnd; matches += 4) {
    const match = load<u32>(matches);
    emit(model, tokenId(model.record(matchValue(match))), at, at + matchLength(match));
    at += matchLength(match);
  }
}

/**
 * Whether two tokens that meet at `at` are the encoding of their text.
 *
 * Undo their merges, the latest first, watching the two symbols at the seam. If those could merge before the step
 * just undone, the seam would not have survived.
 */
function meets(model: Bpe, leftMatch: u32, rightMatch: u32, at: usize): bool {
  let left = matchValue(leftMatch);
  let right = matchValue(rightMatch);
  if (isOutOfOrder(model.record(left) | model.record(right))) return meetsByHeap(model, leftMatch, rightMatch, at);
  let undone = u32.MAX_VALUE;
  while (true) {
    if (mergeOf(model, left, right, undone)) return false;
    if (max(left, right) < model.firstMerged) return true;
    // The seam lies to the left of the right token's merge, so it wins a tie with that. No branch could be predicted.
    const leftIsLater = left > right;
    const record = model.record(select(left, right, leftIsLater));
    undone = select(left, right + 1, leftIsLater);
    left = select(rightPart(record), left, leftIsLater);
    right = select(right, leftPart(record), leftIsLater);
  }
}

/** Where rank does not tell which merge was the latest, merge the two tokens' text and look. */
function meetsByHeap(model: Bpe, leftMatch: u32, rightMatch: u32, at: usize): bool {
  const left = matchValue(leftMatch);
  const right = matchValue(rightMatch);
  const slot = VERDICTS + (pairHash(left, right) >> (32 - VERDICT_BITS)) * 8;
  const key = <u64>left << 32 | right << 2 | 1;
  if ((load<u64>(slot) & ~2) != key) {
    const first = changetype<Part>(mergeWithHeap(model, at - matchLength(leftMatch), at + matchLength(rightMatch)));
    store<u64>(slot, first.end == at && changetype<Part>(first.next).symbol == right ? key | 2 : key);
  }
  return (load<u64>(slot) & 2) != 0;
}
