/**
 * Cuts in front of BPE, between characters that are neighbours in no token. No merge can cross there, so no id changes.
 *
 * That gives words to a model with no split of its own. It also turns a clause of Chinese, which never comes twice,
 * into parts of a few characters that the piece cache knows.
 */

import { mayHold, pairHash } from "../bloom";
import { addCuts } from "../cuts";
import { BATCH_PIECES, encodePieces } from "../piece_cache";
import { forward, job, Stage } from "../stage";
import { characterStart } from "../utf8";

const CUTS = memory.data(BATCH_PIECES * 4, 64);

const BLOCK: usize = 32;

/** By the top four bits of a character's first byte. */
const CHARACTER_MASKS = memory.data<u32>([
  0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0, 0xffff, 0xffff, 0xffffff, 0xffffffff,
]);

@unmanaged
export class Seams extends Stage {
  /** A Bloom filter of the pairs of characters in tokens, each as its bytes. A false hit only forgoes a cut. */
  filter: usize;
  /** For tokens that begin or end inside a character: a bit for each two bytes that meet at a character's edge. */
  bytePairs: usize;
  filterShift: u32;
  /** The input is words already. Only those that end in a character of three bytes are worth a look. */
  afterWords: u32;
}

export function cutAtSeams(stage: Seams): usize {
  const start = stage.start;
  const end = stage.end;
  if (stage.afterWords && (end - start < 6 || load<u8>(end - 3) < 0xe0)) return passWhole(stage);
  store<usize>(CUTS, start);
  let cut = CUTS + 4;
  for (let at = start + 1; at < end; at += BLOCK) {
    if (cut >= CUTS + (BATCH_PIECES - 2 * BLOCK) * 4) cut = encodeParts(stage, cut);
    cut = addCuts(cut, at, seamsIn(stage, at, min(BLOCK, end - at)));
  }
  if (stage.last) {
    if (!stage.open && load<usize>(cut - 4) == start) return passWhole(stage);
    store<usize>(cut, end);
    cut += 4;
  }
  encodeParts(stage, cut);
  return load<usize>(CUTS);
}

/** A bit for each of `length` bytes from `at` before which the text can be cut. */
@inline
function seamsIn(stage: Seams, at: usize, length: usize): u32 {
  let starts = characterStarts(v128.load(at)) | characterStarts(v128.load(at, 16)) << 16;
  starts &= u32.MAX_VALUE >> <u32>(BLOCK - length);
  let previous = characterAt(characterStart(at - 1));
  let seams = starts;
  for (; starts; starts &= starts - 1) {
    const character = characterAt(at + ctz(starts));
    seams ^= mayMerge(stage, previous, character, at + ctz(starts)) << ctz(starts);
    previous = character;
  }
  return seams;
}

@inline
function characterStarts(bytes: v128): u32 {
  return i8x16.bitmask(i8x16.ge_s(bytes, i8x16.splat(<i8>0xc0)));
}

function passWhole(stage: Seams): usize {
  if (!stage.last) return stage.start;
  forward(stage, stage.start, stage.end, true);
  return stage.end;
}

/** Encodes the batch, and returns where the next one's first cut goes. */
function encodeParts(stage: Seams, cutsEnd: usize): usize {
  job.inParts = true;
  encodePieces(stage, CUTS, cutsEnd);
  job.inParts = false;
  store<usize>(CUTS, load<usize>(cutsEnd - 4));
  return CUTS + 4;
}

/** A character's bytes, the first in the lowest place. */
@inline
function characterAt(at: usize): u32 {
  return load<u32>(at) & load<u32>(CHARACTER_MASKS + (load<u8>(at) >> 4) * 4);
}

/** 1 or 0, with no branch. */
@inline
function mayMerge(stage: Seams, previous: u32, character: u32, at: usize): u32 {
  const bytePair: u32 = load<u16>(at - 1);
  const inPart = load<u32>(stage.bytePairs + (bytePair >> 5) * 4) >> bytePair & 1;
  return inPart | <u32>mayHold(stage.filter, stage.filterShift, pairHash(previous, character));
}
