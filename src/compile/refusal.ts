/**
 * How builders say that a tokenizer cannot be compiled.
 *
 * @module
 */

import { EdgetokError, type ErrorCode } from "../format/errors.ts";

/** A reason that does not yet say where it applies. It completes "FIELD …". */
export class Refusal extends Error {
  readonly code: ErrorCode;

  constructor(reason: string, code: ErrorCode = "unsupported") {
    super(reason);
    this.code = code;
  }
}

/** Runs `build`, and names the file and the field in any refusal. */
export function within<T>(file: string, field: string, build: () => T): T {
  try {
    return build();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const gap = error.message.startsWith(".") ? "" : " ";
    throw new EdgetokError(error.code, `Cannot compile ${JSON.stringify(file)}: ${field}${gap}${error.message}`);
  }
}

/** A token for a message: quoted, and short. */
export const quote = (token: string): string => JSON.stringify(token.length > 40 ? `${token.slice(0, 40)}…` : token);
