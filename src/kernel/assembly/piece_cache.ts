/**
 * Remembers the ids that the rest of the pipeline gave a piece.
 *
 * There are two tables of fixed size: pieces of up to 16 bytes and 4 ids, and of up to 32 bytes and 8 ids. An entry
 * is a key and then the ids, with their number in the top byte of the last. A key is the piece with every bit
 * inverted, padded with zeros; as 0xFF is in no text, it tells the length too, and an empty entry matches nothing.
 */

import { laps, makeRoom, nextId, RING_SLACK, setNextId } from "./ring";
import { forward, job, Stage } from "./stage";

/** The most pieces in one batch. If all of them are hits, their ids still fit the ring's slack. */
export const BATCH_PIECES: u32 = RING_SLACK / 8 - 8;

/** Marks the end of a piece that is left out. */
export const DROPPED: u32 = 1 << 31;

/** Sets of two entries, the more recently used first. A set is one cache line. */
const SHORT_SET_BITS: u32 = 15;
const SHORT = memory.data(64 << SHORT_SET_BITS, 64);

const LONG_ENTRY_BITS: u32 = 14;
const LONG = memory.data(64 << LONG_ENTRY_BITS, 64);

/** Loading from `32 - n` gives a mask of the first n bytes. */
const MASKS = memory.data<i64>([-1, -1, -1, -1, 0, 0, 0, 0], 64);

export function clearPieceCache(): void {
  memory.fill(SHORT, 0, 64 << SHORT_SET_BITS);
  memory.fill(LONG, 0, 64 << LONG_ENTRY_BITS);
}

/** Encodes the pieces between the cuts in [cuts, cutsEnd). */
export function encodePieces(stage: Stage, cuts: usize, cutsEnd: usize): void {
  // The ids of a piece depend on its bytes alone, unless a later stage looks at its origins.
  const traced = stage.shadow != 0 && changetype<usize>(stage.next) <= job.lastTraced;
  let end = load<usize>(cuts);
  let out = nextId;
  for (cuts += 4; cuts < cutsEnd; cuts += 4) {
    const start = end;
    const cut = load<u32>(cuts);
    end = cut & ~DROPPED;
    if (cut & DROPPED) continue;
    if (end - start <= 16 && !traced) {
      const key = keyOf(start, end - start, 0);
      const set = shortSetOf(key);
      if (isSame(key, v128.load(set))) {
        out = copyIds(out, set + 16);
        continue;
      }
    }
    setNextId(out);
    makeRoom();
    if (traced || end - start > 32) forward(stage, start, end, true);
    else encodeRarePiece(stage, start, end);
    out = nextId;
  }
  setNextId(out);
  makeRoom();
}

/** A piece of up to 32 bytes that is not the first of a short set. */
function encodeRarePiece(stage: Stage, start: usize, end: usize): void {
  const isShort = end - start <= 16;
  const key = keyOf(start, end - start, 0);
  const keyRest = keyOf(start, end - start, 16);
  const set = shortSetOf(key);
  if (isShort && isSame(key, v128.load(set, 32))) {
    putFirst(set, key, v128.load(set, 48));
    setNextId(copyIds(nextId, set + 16));
    return;
  }
  const entry = LONG + <usize>(hashOf(i64x2.add(key, i64x2.shl(keyRest, 1))) >> (64 - LONG_ENTRY_BITS)) * 64;
  if (isSame(key, v128.load(entry)) && isSame(keyRest, v128.load(entry, 16))) {
    v128.store(nextId, v128.load(entry, 32));
    v128.store(nextId, withoutCount(v128.load(entry, 48)), 16);
    setNextId(nextId + load<u8>(entry, 63));
    return;
  }

  const ids = nextId;
  const lap = laps;
  forward(stage, start, end, true);
  const bytes = nextId - ids;
  if (lap != laps || bytes > 32) return;
  if (isShort && bytes <= 16) {
    putFirst(set, key, withCount(v128.load(ids), bytes));
  } else {
    v128.store(entry, key);
    v128.store(entry, keyRest, 16);
    v128.store(entry, v128.load(ids), 32);
    v128.store(entry, withCount(v128.load(ids, 16), bytes), 48);
  }
}

@inline
function keyOf(start: usize, length: usize, offset: usize): v128 {
  return v128.andnot(v128.load(MASKS + 32 + offset - length), v128.load(start + offset));
}

@inline
function hashOf(key: v128): u64 {
  const mixed = <u64>i64x2.extract_lane(key, 0) ^ rotl(<u64>i64x2.extract_lane(key, 1), 29);
  return mixed * 0x9e3779b97f4a7c15;
}

@inline
function shortSetOf(key: v128): usize {
  return SHORT + <usize>(hashOf(key) >> (64 - SHORT_SET_BITS)) * 64;
}

@inline
function isSame(a: v128, b: v128): bool {
  return !v128.any_true(v128.xor(a, b));
}

@inline
function putFirst(set: usize, key: v128, ids: v128): void {
  v128.store(set, v128.load(set), 32);
  v128.store(set, v128.load(set, 16), 48);
  v128.store(set, key);
  v128.store(set, ids, 16);
}

/** Always stores four ids, and moves on by as many as there are. */
@inline
function copyIds(out: usize, ids: usize): usize {
  v128.store(out, withoutCount(v128.load(ids)));
  return out + load<u8>(ids, 15);
}

@inline
function withCount(ids: v128, bytes: usize): v128 {
  return i8x16.replace_lane(ids, 15, <i8>bytes);
}

@inline
function withoutCount(ids: v128): v128 {
  return i8x16.replace_lane(ids, 15, 0);
}
