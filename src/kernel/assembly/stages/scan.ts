/**
 * Cuts a segment into words: the split that sees every character, and so the one that has to be fast.
 *
 * The compiler folds "this match has ended" and "the next one begins" into one transition, so the loop takes no
 * branch at a word's end. Where a character cannot settle the matter, the table says so, and the general matcher
 * takes over for a moment.
 */

import { BATCH_PIECES, DROPPED, encodePieces } from "../piece_cache";
import { findMatch, NO_MATCH, PatternStage, pausePattern, UNDECIDED } from "../pattern";
import { asciiEntryOf, entryOf } from "../tables";
import { characterLength, codePointAt } from "../utf8";

/** Where the batch's first piece starts, and then where each piece ends. */
const CUTS = memory.data((BATCH_PIECES + 8) * 4, 64);
const CUTS_FULL = CUTS + BATCH_PIECES / 2 * 4;

/** The row of a move that the table cannot make. */
const STUCK: usize = 0;

@unmanaged
class Scan extends PatternStage {
  /** By state and class: the offset of the next row (16 bits), 4 if a piece ends here (8 bits), and `DROPPED`. */
  moves: usize;
  /** `DROPPED` or 0. */
  gapFlag: u32;
  /** `DROPPED` or 0. */
  matchFlag: u32;
}

/** Where the next cut goes. A pipeline has one such stage at most, so it can keep this to itself. */
let nextCut: usize = 0;

export function scan(stage: Scan): usize {
  store<usize>(CUTS, stage.start);
  nextCut = CUTS + 4;
  while (lastCut() < stage.end) {
    if (!cutByMatching(stage, cutByTable(stage))) break;
  }
  encodeBatch(stage);
  return pausePattern(stage, lastCut());
}

@inline
function lastCut(): usize {
  return load<u32>(nextCut - 4) & ~DROPPED;
}

function encodeBatch(stage: Scan): void {
  encodePieces(stage, CUTS, nextCut);
  store<usize>(CUTS, lastCut());
  nextCut = CUTS + 4;
}

/** Cuts until the table is stuck or the text ends, and returns how far it read. */
function cutByTable(stage: Scan): usize {
  const classes = stage.classes;
  const moves = stage.moves;
  let row = <usize>stage.classCount * 4;
  let at = lastCut();
  while (at < stage.end) {
    if (nextCut >= CUTS_FULL) encodeBatch(stage);
    // A character ends one piece at most, so the batch cannot overflow before `stop`.
    const stop = min(stage.end, at + BATCH_PIECES / 2);
    let cut = nextCut;
    do {
      const byte: u32 = load<u8>(at);
      const here = at++;
      let characterClass: u32;
      if (byte < 0x80) {
        characterClass = asciiEntryOf<u8>(classes, byte);
      } else {
        characterClass = entryOf<u8>(classes, codePointAt(here));
        at = here + characterLength(here);
      }
      const move = moves + characterClass * 4 + row;
      row = load<u16>(move);
      store<u32>(cut, here | load<u32>(move) & DROPPED);
      cut += load<u8>(move, 2);
    } while (row != STUCK && at < stop);
    nextCut = cut;
    if (row == STUCK) break;
  }
  return at;
}

/**
 * Cuts with the general matcher, and returns false if it needs more text. It goes on until it is near `readUntil`,
 * so that the table does not read the same long stretch again and again.
 */
function cutByMatching(stage: Scan, readUntil: usize): bool {
  do {
    if (nextCut >= CUTS_FULL) encodeBatch(stage);
    const at = lastCut();
    const matchStart = findMatch(stage, at, 0);
    if (stage.matchEnd == UNDECIDED) return false;
    if (matchStart > at) addCut(matchStart | stage.gapFlag);
    if (stage.matchEnd != NO_MATCH) addCut(stage.matchEnd | stage.matchFlag);
  } while (lastCut() + 8 < readUntil);
  return true;
}

@inline
function addCut(cut: usize): void {
  store<usize>(nextCut, cut);
  nextCut += 4;
}
