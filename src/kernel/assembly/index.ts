// deno-lint-ignore-file verbatim-module-syntax -- AssemblyScript has no `import type`.
/**
 * The kernel's exports. It has no allocator: its buffers are static, or lent by the host for a long run.
 *
 * Memory is the kernel's own data, the artifact, the job and the stages, and then scratch.
 */

import { clearVerdicts, encodeBpe } from "./models/bpe";
import { encodeUnigram } from "./models/unigram";
import { encodeWordLevel, encodeWordPiece } from "./models/word_piece";
import { shadowOf, traceOrigins } from "./origins";
import { clearPieceCache } from "./piece_cache";
import { Program, RECORD_BYTES } from "./program";
import { rewind } from "./ring";
import { feed, job, placeJob, SpecialTokens, Stage, STAGE_BYTES } from "./stage";
import { matchAddedTokens } from "./stages/added_tokens";
import { mapCharacters } from "./stages/map";
import { normalize } from "./stages/normal_form";
import { applyCharacterMap } from "./stages/precompiled";
import { prepend } from "./stages/prepend";
import { replaceMatches } from "./stages/replace";
import { scan } from "./stages/scan";
import { cutAtSeams } from "./stages/seams";
import { split } from "./stages/split";

export { checksum } from "./checksum";
export { IDS, SPANS } from "./ring";
export { spell, spelledBytes } from "./spell";

export const INPUT_BYTES: usize = 3 << 14;
export const INPUT: usize = memory.data(<i32>INPUT_BYTES + 64, 64);
const INPUT_ORIGINS = memory.data(<i32>INPUT_BYTES * 8, 64);

/** Where the artifact goes. */
export function imageStart(): usize {
  return (__heap_base + 63) & ~63;
}

let program: Program = changetype<Program>(0);

/** By `STAGE_KINDS` in src/format/pipeline.ts. */
function runnerOf(kind: u32): u32 {
  switch (kind) {
    case 0: return matchAddedTokens.index;
    case 1: return mapCharacters.index;
    case 2: return normalize.index;
    case 3: return applyCharacterMap.index;
    case 4: return prepend.index;
    case 5: return replaceMatches.index;
    case 6: return split.index;
    case 7: return scan.index;
    case 8: return cutAtSeams.index;
    case 9: return encodeBpe.index;
    case 10: return encodeWordPiece.index;
    case 11: return encodeUnigram.index;
    default: return encodeWordLevel.index;
  }
}

@inline
function stageAt(index: u32): usize {
  return changetype<usize>(job) + (index + 1) * STAGE_BYTES;
}

/** Forgets what was learned about the last model. */
export function forget(): void {
  clearPieceCache();
  clearVerdicts();
}

/** Lays out fresh stages at `state`, with no scratch, and returns where they end. */
export function reset(pipeline: usize, state: usize): usize {
  program = changetype<Program>(pipeline);
  placeJob(state);
  memory.fill(state, 0, stageAt(program.stageCount) - state);
  for (let index: u32 = 0; index < program.stageCount; index++) {
    const record = pipeline + (index + 1) * RECORD_BYTES;
    changetype<Stage>(stageAt(index)).run = runnerOf(load<u32>(record));
    for (let word: u32 = 0; word < RECORD_BYTES / 4 - 2; word++) {
      const base = load<u32>(record, 4) >> word & 1 ? pipeline : 0;
      store<u32>(stageAt(index) + offsetof<Stage>() + word * 4, base + load<u32>(record + word * 4, 8));
    }
  }
  return stageAt(program.stageCount);
}

/** Starts a text. With `controlIds`, `specialTokens` applies only to untrusted ranges. */
export function begin(specialTokens: SpecialTokens, controlIds: usize, wantsSpans: bool): void {
  job.specialTokens = specialTokens;
  job.scoped = controlIds != 0;
  job.controlIds = controlIds;
  job.sawAddedToken = false;
  const traced = wantsSpans ? program.stageCount : max(program.tracedStages, job.scoped ? program.guardedStages : 0);
  job.lastTraced = stageAt(traced) - STAGE_BYTES;
}

const NO_RANGES = memory.data<u32>([u32.MAX_VALUE, u32.MAX_VALUE]);

/** Encodes the next `length` bytes, from `INPUT`. Returns how many ids are left in the ring for the host to take. */
export function push(length: usize, position: u32, untrustedRanges: usize, last: bool): u32 {
  // A text that was refused may have left ids behind.
  rewind();
  let shadow: usize = 0;
  if (job.lastTraced >= stageAt(0)) {
    shadow = shadowOf(INPUT, INPUT_ORIGINS);
    traceOrigins(INPUT, INPUT + length, shadow, position, untrustedRanges ? untrustedRanges : NO_RANGES);
  }
  feed(changetype<Stage>(stageAt(0)), INPUT, INPUT + length, shadow, last);
  return rewind();
}
