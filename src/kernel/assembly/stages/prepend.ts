/** Puts a text before each segment. */

import { originOf, originStart } from "../origins";
import { job, Stage } from "../stage";
import { codePointAt } from "../utf8";
import { finish, write } from "../writer";

@unmanaged
export class Prepend extends Stage {
  text: usize;
  length: usize;
  /** Leave alone a segment that already begins with the text, which is then one character. */
  unlessPresent: u32;
  /** Leave alone a segment that does not begin where the caller's text does. */
  onlyFirst: u32;
}

export function prepend(stage: Prepend): usize {
  if (!stage.open && applies(stage)) write(stage, stage.text, stage.length, stage.start);
  return finish(stage, stage.start, stage.end);
}

function applies(stage: Prepend): bool {
  if (stage.unlessPresent && codePointAt(stage.start) == codePointAt(stage.text)) return false;
  if (!stage.onlyFirst) return true;
  // The compiler asks for origins unless only an added token can come first.
  return stage.shadow ? originStart(originOf(stage.shadow, stage.start)) == 0 : !job.sawAddedToken;
}
