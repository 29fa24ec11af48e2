/**
 * Text as it comes in and goes out: UTF-8 bytes, and strings that are cut into parts.
 *
 * @module
 */

import { EdgetokError } from "../format/errors.ts";

/** `end`, or one less if the unit before it is the first half of a surrogate pair. */
export const beforeHighSurrogate = (text: string, end: number): number =>
  (text.charCodeAt(end - 1) & 0xfc00) === 0xd800 ? end - 1 : end;

export const lenientDecoder = (): TextDecoder => new TextDecoder("utf-8", { ignoreBOM: true });

export function checkBytes(text: Uint8Array): void {
  if (text instanceof Uint8Array) return;
  throw new TypeError(`text must be a string or a Uint8Array, not ${text === null ? "null" : typeof text}`);
}

export const strictDecoder = (): TextDecoder => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Decodes the next bytes of a stream, or with none, ends it. */
export function decodeStrictly(decoder: TextDecoder, bytes?: Uint8Array): string {
  try {
    return decoder.decode(bytes, { stream: bytes !== undefined });
  } catch (cause) {
    throw new EdgetokError("invalid_utf8", "Cannot encode the text: its bytes are not valid UTF-8", { cause });
  }
}
