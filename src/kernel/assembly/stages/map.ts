/** Replaces single characters by a table: lowercasing, cleaning, stripping accents, marking spaces. */

import { Stage } from "../stage";
import { entryOf, findInSet } from "../tables";
import { characterLength, codePointAt } from "../utf8";
import { finish, keep, write } from "../writer";

/** The replacement is the character itself between two spaces. */
const PADDED: u32 = 1;

const SPACE = memory.data<u8>([0x20]);

@unmanaged
export class CharacterMap extends Stage {
  /** By character: 0 to keep it, `PADDED`, or the offset of its replacement in `texts`, over 8 bits of length. */
  entries: usize;
  texts: usize;
  /** The bytes that a character which changes can begin with. */
  firstBytes: usize;
  /** Takes each byte for a character. */
  bytewise: u32;
}

export function mapCharacters(stage: CharacterMap): usize {
  const end = stage.end;
  let kept = stage.start;
  for (let at = kept; (at = findInSet(stage.firstBytes, at, end)) < end;) {
    const entry = entryOf<u32>(stage.entries, stage.bytewise ? load<u8>(at) : codePointAt(at));
    const length = stage.bytewise ? 1 : characterLength(at);
    if (entry) {
      keep(stage, kept, at);
      if (entry == PADDED) {
        write(stage, SPACE, 1, at);
        keep(stage, at, at + length);
        write(stage, SPACE, 1, at);
      } else {
        write(stage, stage.texts + (entry >> 8), entry & 0xff, at);
      }
      kept = at + length;
    }
    at += length;
  }
  return finish(stage, kept, end);
}
