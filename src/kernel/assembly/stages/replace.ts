/** Replaces each match of a pattern, which is never empty, with a text. */

import { findMatch, PatternStage, pausePattern, UNDECIDED } from "../pattern";
import { finish, keep, write } from "../writer";

@unmanaged
export class Replace extends PatternStage {
  text: usize;
  length: usize;
}

export function replaceMatches(stage: Replace): usize {
  let kept = stage.start;
  let at = findMatch(stage, kept, 0);
  while (stage.matchEnd > UNDECIDED) {
    keep(stage, kept, at);
    kept = stage.matchEnd;
    // The reference attributes a replacement to the last character that it replaces.
    write(stage, stage.text, stage.length, kept - 1);
    at = findMatch(stage, kept, 0);
  }
  return pausePattern(stage, finish(stage, kept, at));
}
