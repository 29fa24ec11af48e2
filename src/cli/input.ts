/** Reads a file or stdin as UTF-8, in parts or whole. A BOM at the start is not part of the text. */
import { Buffer } from "node:buffer";
import { closeSync, openSync, read } from "node:fs";
import { isatty } from "node:tty";
import { EdgetokError } from "../format/errors.ts";
import { fileError } from "../models/files.ts";
import { note } from "./terminal.ts";

/** The path that stands for stdin. */
export const STDIN = "-";

const UTF8_BOM = [0xef, 0xbb, 0xbf];
const UTF16_BOMS = [[0xff, 0xfe], [0xfe, 0xff]];
const RETRY_MS = 10;
const buffer = new Uint8Array(2 ** 18);

/** Says which input an error is about. */
export function inputError(path: string, cause: unknown): Error {
  return fileError("read", path === STDIN ? "stdin" : path, cause);
}

/** The bytes of the text. A part is valid only until the next one is asked for. */
export async function* readParts(path: string): AsyncGenerator<Uint8Array> {
  if (path === STDIN && isatty(0)) note("Reading from the keyboard; end with Ctrl-D.");
  // A pipe can deliver a BOM a byte at a time.
  let head: Uint8Array | undefined = new Uint8Array(0);
  for await (const part of readBytes(path)) {
    if (!head) {
      yield part;
      continue;
    }
    const start: Uint8Array = head = Buffer.concat([head, part]);
    const matches = (bom: number[]): boolean => bom.every((byte, i) => i >= start.length || start[i] === byte);
    const bom = [UTF8_BOM, ...UTF16_BOMS].find(matches) ?? [];
    if (start.length < bom.length) continue;
    if (UTF16_BOMS.includes(bom)) throw new EdgetokError("invalid_utf8", "it is UTF-16; save it as UTF-8");
    head = undefined;
    yield start.subarray(bom.length);
  }
  if (head?.length) yield head;
}

/** Reads stdin as a file too: Deno's `process.stdin` holds hundreds of megabytes of a fast pipe. */
async function* readBytes(path: string): AsyncGenerator<Uint8Array> {
  const file = path === STDIN ? 0 : openSync(path, "r");
  try {
    for (let length; (length = await fill(file)) > 0;) yield buffer.subarray(0, length);
  } finally {
    if (path !== STDIN) closeSync(file);
  }
}

function fill(file: number): Promise<number> {
  return new Promise((resolve, reject) => {
    read(file, buffer, 0, buffer.length, null, (error, length) => {
      // Another program may have left stdin non-blocking.
      if (error?.code === "EAGAIN") setTimeout(() => resolve(fill(file)), RETRY_MS);
      else if (error) reject(error);
      else resolve(length);
    });
  });
}

/** The whole text. */
export async function readText(path = STDIN): Promise<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  let text = "";
  try {
    for await (const part of readParts(path)) text += decoder.decode(part, { stream: true });
    return text + decoder.decode();
  } catch (cause) {
    if (cause instanceof TypeError) throw inputError(path, new Error("it is not UTF-8; save it as UTF-8", { cause }));
    if (cause instanceof RangeError) throw inputError(path, new Error("it is too large for one string", { cause }));
    throw inputError(path, cause);
  }
}
