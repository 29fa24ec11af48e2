/** How edgetok's cost grows: with the length of a run, under a limit, and on the JavaScript heap. */

import { readFileSync } from "node:fs";
import process from "node:process";
import { load } from "../src/runtime/mod.ts";
import { requestsOf } from "./corpus.ts";
import { figure, median, printTable } from "./rounds.ts";

const RUNS = { letter: "a", space: " ", newline: "\n", digit: "7", CJK: "語", mark: "\u0301", "`<\\|`": "<|" };

function medianMs(action: () => unknown): number {
  return median(Array.from({ length: 7 }, () => {
    const start = performance.now();
    action();
    return performance.now() - start;
  }));
}

export async function measureRuns(models: { name: string; artifact: string }[]): Promise<void> {
  const rows = [];
  for (const { name, artifact } of models) {
    const tokenizer = await load(readFileSync(artifact));
    const cost = (unit: string, times: number) => {
      const text = Buffer.from(unit.repeat(times)).toString();
      return medianMs(() => tokenizer.count(text));
    };
    const costs = Object.values(RUNS).map((unit) => [cost(unit, 1_000_000), cost(unit, 100_000)]);
    rows.push([name, ...costs.map(([long, short]) => `${(long / short).toFixed(1)}x (${long.toFixed(0)})`)]);
  }
  printTable("A run of a million against one of 100,000 (and the million's ms)", [["", ...Object.keys(RUNS)], ...rows]);
}

export async function measureCalls(artifact: string, corpus: string): Promise<void> {
  const tokenizer = await load(readFileSync(artifact));
  const bytes = readFileSync(corpus);
  const [request] = requestsOf(bytes);
  const out = new Uint32Array(request.length * 3);

  // The median passes over the batches in which the collector ran.
  const heapBytes = (call: () => unknown) => {
    const batch = () => {
      const before = process.memoryUsage().heapUsed;
      for (let index = 0; index < 200; index++) call();
      return (process.memoryUsage().heapUsed - before) / 200;
    };
    return median(Array.from({ length: 101 }, batch)).toFixed(0);
  };
  const row = (text: string) => [
    `${tokenizer.count(text)} tokens`,
    heapBytes(() => tokenizer.count(text)),
    heapBytes(() => tokenizer.encodeInto(text, out)),
  ];
  printTable("Heap bytes for one call", [["", "count", "encodeInto"], row(request.slice(0, 80)), row(request)]);

  const huge = Buffer.concat(Array(Math.ceil(1e7 / bytes.length)).fill(bytes)).toString();
  const head = tokenizer.truncate(huge, 1000).text;
  const hundred = (text: string, limit?: number) =>
    medianMs(() => Array.from({ length: 100 }, () => tokenizer.count(text, { limit })));
  const ratio = hundred(huge, 1000) / hundred(head);
  console.log(`\nCounting 10 MB with a limit of 1,000 costs ${figure(ratio)} times what its first 1,000 tokens cost.`);
  console.log(`The Wasm memory is ${figure(tokenizer.memoryBytes / 1e6)} MB.`);
}
