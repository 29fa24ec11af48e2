/**
 * The spellings section: the number of ids, an entry for each and one more, and the bytes of all tokens.
 * An entry is where the token's bytes start, shifted left over four flags.
 *
 * @module
 */

/** The id has a token, which may be empty. */
export const KNOWN = 1;
/** `skipSpecialTokens` leaves it out. */
export const SPECIAL = 2;
/** It is a `<0xNN>` token, and is stored as that byte. */
export const FALLBACK_BYTE = 4;
/** It is an added token. */
export const ADDED = 8;

/** The byte that a `<0xNN>` token stands for. The reference's parser also takes a plus sign for the first digit. */
export function fallbackByte(token: string): number | undefined {
  return /^<0x[\da-fA-F+][\da-fA-F]>$/.test(token) ? parseInt(token.slice(3), 16) : undefined;
}

/** What one id decodes to. */
export interface Spelling {
  bytes: Uint8Array;
  flags: number;
}

/** Lays out the section, from spellings by id. */
export function writeSpellings(spellings: readonly (Spelling | undefined)[]): Uint8Array {
  let offset = (spellings.length + 2) * 4;
  const length = spellings.reduce((total: number, spelling) => total + (spelling?.bytes.length ?? 0), offset);
  const section = new Uint8Array(length);
  const words = new Uint32Array(section.buffer, 0, spellings.length + 2);
  words[0] = spellings.length;
  for (let id = 0; id <= spellings.length; id++) {
    const spelling = spellings[id];
    words[id + 1] = offset << 4 | (spelling ? spelling.flags | KNOWN : 0);
    if (!spelling) continue;
    section.set(spelling.bytes, offset);
    offset += spelling.bytes.length;
  }
  return section;
}

/** Looks up an id in the section that starts at `section` in `memory`. The bytes are a view. */
export function readSpelling(memory: DataView, section: number, id: number): Spelling | undefined {
  if (id >= memory.getUint32(section, true)) return undefined;
  const entry = memory.getUint32(section + 4 + id * 4, true);
  if (!(entry & KNOWN)) return undefined;
  const length = (memory.getUint32(section + 8 + id * 4, true) >>> 4) - (entry >>> 4);
  return { bytes: new Uint8Array(memory.buffer, section + (entry >>> 4), length), flags: entry & 15 };
}
