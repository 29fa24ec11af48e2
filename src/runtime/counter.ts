/**
 * Counting a text that arrives in parts.
 *
 * @module
 */

import { type Job, WINDOW } from "./job.ts";
import type { Text } from "./options.ts";
import { beforeHighSurrogate, checkBytes, decodeStrictly, strictDecoder } from "./text.ts";

/** Counts one text, given in parts that may be cut anywhere. Counters are independent of each other. */
export interface Counter {
  /** Adds a string or UTF-8 bytes. An error in the text may show only at a later call. */
  push(part: Text): void;
  /** Whether the count is already known to be over the `limit`, so that the rest need not be read. */
  readonly overLimit: boolean;
  /** Ends the text and returns its count. */
  finish(): number;
}

export class JobCounter implements Counter {
  readonly #job: Job;
  readonly #limit: number;
  /** Small parts are gathered, as each turn in the kernel may have to restore the job's state. */
  #gathered = "";
  /** Set while the parts are bytes. */
  #decoder: TextDecoder | undefined;
  #finished = false;
  #failure: unknown;

  constructor(job: Job, limit: number) {
    this.#job = job;
    this.#limit = limit;
  }

  get overLimit(): boolean {
    return this.#job.overLimit;
  }

  push(part: Text): void {
    if (this.#finished) throw new TypeError("Cannot push to a counter that has finished");
    if (typeof part !== "string") checkBytes(part);
    this.#attempt(() => {
      if (typeof part === "string") {
        this.#endBytes();
        return this.#gather(part);
      }
      this.#decoder ??= strictDecoder();
      for (let start = 0; start < part.length && !this.overLimit; start += WINDOW) {
        this.#gather(decodeStrictly(this.#decoder, part.subarray(start, start + WINDOW)));
      }
    });
  }

  finish(): number {
    this.#attempt(() => {
      if (this.#finished) return;
      this.#endBytes();
      this.#job.feed(this.#gathered, true);
    });
    this.#finished = true;
    return Math.min(this.#job.count, this.#limit + 1);
  }

  /** After one failure the count would be wrong, so every later call fails alike. */
  #attempt(action: () => void): void {
    if (this.#failure) throw this.#failure;
    try {
      if (!this.overLimit) action();
    } catch (error) {
      this.#failure = error;
      this.#job.abandon();
      throw error;
    }
  }

  #endBytes(): void {
    if (this.#decoder) decodeStrictly(this.#decoder);
    this.#decoder = undefined;
  }

  #gather(text: string): void {
    const gathered = this.#gathered += text;
    if (gathered.length < Math.max(WINDOW / 4, this.#job.suspendedBytes / 8)) return;
    // The second half of a surrogate pair may be in the next part.
    const end = beforeHighSurrogate(gathered, gathered.length);
    this.#gathered = gathered.slice(end);
    this.#job.feed(gathered.slice(0, end), false);
  }
}
