/** Finds added tokens, leftmost and longest first, and makes a segment of the text between them. */

import { Refusal, refuse } from "../host";
import { isUntrusted, originOf } from "../origins";
import { emit } from "../ring";
import { forward, job, SpecialTokens, Stage } from "../stage";
import { entryOf, findInSet, longestMatch, matchLength, matchValue } from "../tables";
import { characterLength, characterStart, codePointAt } from "../utf8";

// A token's record is its id, shifted left over these.
const SPECIAL: u32 = 1;
const SINGLE_WORD: u32 = 2;
const STRIP_LEFT: u32 = 4;
const STRIP_RIGHT: u32 = 8;

const enum Kind {
  Other,
  Space,
  Word,
}

@unmanaged
export class AddedTokens extends Stage {
  /** Its values are indexes into `records`. */
  trie: usize;
  records: usize;
  firstBytes: usize;
  /** The `Kind` of each character, if any token cares. */
  kinds: usize;
  longest: usize;
  /** The flags of all tokens together. */
  flags: u32;

  /** Where the search goes on, from `start`. */
  searchOffset: usize;
  /** Where the text that is not yet passed on begins, from `start`. */
  textOffset: usize;

  @inline
  kindAt(at: usize): Kind {
    return entryOf<u8>(this.kinds, codePointAt(at));
  }
}

export function matchAddedTokens(stage: AddedTokens): usize {
  const end = stage.end;
  // A token that starts before this has arrived whole, with the character after it.
  const searchEnd = stage.last ? end : end - min(stage.longest + 1, end - stage.start);
  let at = stage.start + stage.searchOffset;
  let text = stage.start + stage.textOffset;
  let spacesEnd = stage.start;
  while (at < searchEnd && (at = findInSet(stage.firstBytes, at, searchEnd)) < searchEnd) {
    const match = longestMatch(stage.trie, at, end);
    if (!match) {
      at++;
      continue;
    }
    const record = load<u32>(stage.records + matchValue(match) * 4);
    const matchEnd = at + matchLength(match);
    if (staysText(stage, record, at, matchEnd)) {
      // Untrusted text must not hide a token that begins right after it.
      do at++;
      while (at < matchEnd && !(job.scoped && followsUntrusted(stage, at)));
      continue;
    }
    let tokenEnd = matchEnd;
    if (record & STRIP_RIGHT) {
      tokenEnd = spacesEnd = skipSpaces(stage, max(matchEnd, spacesEnd));
      if (tokenEnd == end && !stage.last) break;
    }
    const tokenStart = record & STRIP_LEFT ? skipSpacesBack(stage, at, text) : at;
    forward(stage, min(text, tokenStart), tokenStart, true);
    if (tokenStart < tokenEnd) emit(stage, record >> 4, tokenStart, tokenEnd);
    job.sawAddedToken = true;
    // As in the reference, the search goes on inside stripped spaces.
    text = tokenEnd;
    at = matchEnd;
  }
  return pause(stage, at, text);
}

/** Passes on the text that no later token can claim. */
function pause(stage: AddedTokens, at: usize, text: usize): usize {
  if (stage.last) {
    forward(stage, text, stage.end, true);
    stage.searchOffset = stage.textOffset = 0;
    return stage.end;
  }
  const searched = at < stage.end ? characterStart(at) : at;
  const settled = stage.flags & STRIP_LEFT ? skipSpacesBack(stage, searched, text) : max(searched, text);
  forward(stage, text, settled, false);
  // One more character stays, for `touchesWord` to look back at.
  let rest = min(searched, settled);
  if (rest > stage.start) rest = characterStart(rest - 1);
  stage.searchOffset = at - rest;
  stage.textOffset = settled - rest;
  return rest;
}

function staysText(stage: AddedTokens, record: u32, start: usize, end: usize): bool {
  if (record & SINGLE_WORD && touchesWord(stage, start, end)) return true;
  if (job.specialTokens == SpecialTokens.Parse) return false;
  const guarded = job.scoped ? isControl(record) && touchesUntrusted(stage, start, end) : (record & SPECIAL) != 0;
  if (guarded && job.specialTokens == SpecialTokens.Reject) refuse(Refusal.SpecialToken, record >> 4);
  return guarded;
}

function isControl(record: u32): bool {
  let listed = job.controlIds;
  while (load<i32>(listed) >= 0 && load<u32>(listed) != record >> 4) listed += 4;
  return (record & SPECIAL) != 0 || load<i32>(listed) >= 0;
}

function touchesUntrusted(stage: AddedTokens, start: usize, end: usize): bool {
  for (let at = start; at < end; at++) if (isUntrusted(originOf(stage.shadow, at))) return true;
  return false;
}

@inline
function followsUntrusted(stage: AddedTokens, at: usize): bool {
  return isUntrusted(originOf(stage.shadow, at - 1)) && !isUntrusted(originOf(stage.shadow, at));
}

function touchesWord(stage: AddedTokens, start: usize, end: usize): bool {
  if (start > stage.start && stage.kindAt(characterStart(start - 1)) == Kind.Word) return true;
  return end < stage.end && stage.kindAt(end) == Kind.Word;
}

function skipSpaces(stage: AddedTokens, at: usize): usize {
  while (at < stage.end && stage.kindAt(at) == Kind.Space) at += characterLength(at);
  return at;
}

function skipSpacesBack(stage: AddedTokens, at: usize, limit: usize): usize {
  while (at > limit && stage.kindAt(characterStart(at - 1)) == Kind.Space) at = characterStart(at - 1);
  return max(at, limit);
}
