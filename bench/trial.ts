/** One measurement in a fresh process: `trial.ts KIND CONTENDER MODEL_PATH CORPUS_PATH`. It prints JSON. */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import process from "node:process";
import { type ContenderName, CONTENDERS } from "./contenders.ts";
import { requestsOf } from "./corpus.ts";

const [kind, contender, modelPath, corpusPath] = process.argv.slice(2);
const requests = requestsOf(readFileSync(corpusPath));
const open = () => CONTENDERS[contender as ContenderName](modelPath);

function milliseconds(action: () => void): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}

/** Runs the first third untimed. Returns the rest, and how to get MB/s from a pass over it. */
async function warmedUp() {
  const opened = await open();
  const third = Math.floor(requests.length / 3);
  for (const request of requests.slice(0, third)) opened.encode(request);
  const rest = requests.slice(third);
  const bytes = Buffer.from(rest.join(""));
  const rate = <T>(inputs: T[], call: (input: T) => unknown) =>
    bytes.length / 1000 / milliseconds(() => inputs.forEach((input) => call(input)));
  return { opened, rest, bytes, rate };
}

function digest(results: ArrayLike<number>[]): string {
  return results.reduce((hash, ids) => hash.update(Uint32Array.from(ids)), createHash("sha256")).digest("hex");
}

const TRIALS = {
  async cold() {
    const before = process.memoryUsage().rss;
    const start = performance.now();
    const opened = await open();
    opened.encode(requests[0]);
    const coldMs = performance.now() - start;
    for (const request of requests.slice(1, 128)) opened.encode(request);
    return { coldMs, residentMb: (process.memoryUsage().rss - before) / 1e6 };
  },

  async unseen() {
    const { opened, rest, rate } = await warmedUp();
    return { unseen: rate(rest, opened.encode), ids: digest(rest.slice(0, 40).map((text) => opened.encode(text))) };
  },

  async hot() {
    const { opened, rest, bytes, rate } = await warmedUp();
    const shifted = requestsOf(bytes, 4096);
    const unseen = rate(rest, opened.encode);
    const seen = rate(shifted, opened.encode);
    const ids = requests.map((request) => opened.encode(request));
    const third = requests.length - rest.length;
    ids.slice(0, third).forEach((list) => opened.decode(list));
    return { unseen, seen, decode: rate(ids.slice(third), opened.decode), ids: digest(ids) };
  },

  /** Texts of about 20 tokens, each counted once. */
  async short() {
    const opened = await open();
    const texts = requests.join("").match(/(?:\S+\s+){15}/g)!.map((text) => Buffer.from(text).toString());
    const timed = texts.splice(Math.floor(texts.length / 3));
    texts.forEach((text) => opened.count(text));
    return { shortUs: milliseconds(() => timed.forEach((text) => opened.count(text))) * 1000 / timed.length };
  },
};

export type Trials = typeof TRIALS;

console.log(JSON.stringify(await TRIALS[kind as keyof Trials]()));
