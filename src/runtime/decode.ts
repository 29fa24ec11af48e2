/**
 * From ids to text, all at once or one id at a time.
 *
 * @module
 */

import type { DecodeStep } from "../format/metadata.ts";
import { FALLBACK_BYTE, SPECIAL } from "../format/spellings.ts";
import { chain, fuse, type Step } from "./decode_steps.ts";
import type { Model } from "./model.ts";
import { lenientDecoder, strictDecoder } from "./text.ts";

/** Turns ids into text as they arrive. Decoders are independent of each other. */
export interface Decoder {
  /** Takes the next id, and returns the text that is now complete, which may be empty. */
  push(id: number): string;
  /** Returns what was held back. The decoder then starts a new text. */
  flush(): string;
}

/** As many ids as the kernel's ring holds. */
const BATCH = 1 << 14;

const lenient = lenientDecoder();
const strict = strictDecoder();

export function checkId(id: number): void {
  if (typeof id !== "number") throw new TypeError(`An id must be a number, not ${typeof id}`);
  if (id >>> 0 !== id) throw new RangeError(`An id must be a whole number from 0 to 2^32 - 1, not ${id}`);
}

export function decode(model: Model, given: ArrayLike<number>, skipSpecialTokens: boolean): string {
  const ids = given instanceof Uint32Array ? given : toIds(given);
  const { spellings, decodeSteps } = model.metadata;
  const joined = spellings === "tokens" ? undefined : joinedText(model, ids, skipSpecialTokens);
  if (joined !== undefined && !decodeSteps.length) return joined;

  let text = "";
  const out: Step = { push: (fragment) => text += fragment, end() {} };
  if (joined === undefined) {
    const feeder = new Feeder(model, skipSpecialTokens, out, false);
    for (const id of ids) feeder.push(id);
    feeder.end();
  } else {
    const steps = chain(decodeSteps, out, false);
    steps.push(joined, true);
    steps.end();
  }
  return text;
}

export function createDecoder(model: Model, skipSpecialTokens: boolean): Decoder {
  let text = "";
  const out: Step = { push: (fragment) => text += fragment, end() {} };
  let feeder = new Feeder(model, skipSpecialTokens, out, true);
  return {
    push(id: number): string {
      checkId(id);
      text = "";
      feeder.push(id);
      return text;
    },
    flush(): string {
      text = "";
      feeder.end();
      feeder = new Feeder(model, skipSpecialTokens, out, true);
      return text;
    },
  };
}

function toIds(given: ArrayLike<number>): Uint32Array {
  if (typeof given !== "object" || typeof given?.length !== "number") throw new TypeError("ids must be an array");
  const ids = new Uint32Array(given.length);
  for (let index = 0; index < ids.length; index++) {
    checkId(given[index]);
    ids[index] = given[index];
  }
  return ids;
}

/** The quick way: the kernel joins the bytes. Broken runs of fallback bytes need the steps, and give `undefined`. */
function joinedText(model: Model, ids: Uint32Array, skipSpecialTokens: boolean): string | undefined {
  const { exports, words, input, at } = model.kernel;
  const isStrict = model.metadata.spellings === "fallback";
  let decoder = isStrict ? strict : lenient;
  let text = "";
  for (let done = 0; done < ids.length;) {
    const batch = ids.length > BATCH || done ? ids.subarray(done, done + BATCH) : ids;
    words.set(batch, at.ids / 4);
    const skip = skipSpecialTokens ? SPECIAL : 0;
    const count = exports.spell(model.spellings, at.ids, batch.length, skip, at.input, input.length);
    // A shared decoder must never be left in the middle of a character.
    if (!done && count < ids.length) decoder = isStrict ? strictDecoder() : lenientDecoder();
    done += count;
    try {
      text += decoder.decode(input.subarray(0, exports.spelledBytes.value), { stream: done < ids.length });
    } catch (error) {
      if (error instanceof TypeError) return undefined;
      throw error;
    }
  }
  return text;
}

/** The steps that the joined forms of the spellings stand for. */
const FALLBACK_STEPS: DecodeStep[] = [{ step: "byteFallback" }, { step: "fuse" }];

/** Looks up ids and hands their tokens to the steps. */
class Feeder {
  readonly #model: Model;
  readonly #skip: number;
  readonly #steps: Step;
  /** For spellings that are bytes, where a character may span tokens. */
  readonly #bytes: TextDecoder | undefined;

  constructor(model: Model, skipSpecialTokens: boolean, out: Step, eager: boolean) {
    const { spellings, decodeSteps } = model.metadata;
    const steps = chain(spellings === "fallback" ? [...FALLBACK_STEPS, ...decodeSteps] : decodeSteps, out, eager);
    this.#model = model;
    this.#skip = skipSpecialTokens ? SPECIAL : 0;
    this.#steps = spellings === "bytes" ? fuse(steps) : steps;
    this.#bytes = spellings === "bytes" ? lenientDecoder() : undefined;
  }

  push(id: number): void {
    const spelling = this.#model.spelling(id);
    if (!spelling || spelling.flags & this.#skip) return;
    const { bytes, flags } = spelling;
    const token = flags & FALLBACK_BYTE
      ? `<0x${bytes[0].toString(16).padStart(2, "0")}>`
      : this.#bytes?.decode(bytes, { stream: true }) ?? lenient.decode(bytes);
    this.#steps.push(token, true);
  }

  end(): void {
    if (this.#bytes) this.#steps.push(this.#bytes.decode(), true);
    this.#steps.end();
  }
}
