/** o200k_base beside hypertok and gpt-tokenizer. */

import { statSync } from "node:fs";
import type { Panel } from "./chart.ts";
import type { ContenderName } from "./contenders.ts";
import { compare, figure, printTable, type Setup } from "./rounds.ts";

export const PEERS: ContenderName[] = ["edgetok", "hypertok", "gpt-tokenizer"];

/** Prints the table, and returns what the chart shows. */
export function comparePeers(artifact: string, corpora: Map<string, string>, setup: Setup): Panel[] {
  const entrants = PEERS.map((name): [ContenderName, string] => [name, artifact]);
  const hot = [...corpora].map(([name, corpus]) => ({ name, results: compare("hot", entrants, { ...setup, corpus }) }));
  for (const { name, results } of hot) {
    if (results.some(({ ids }) => ids !== results[0].ids)) throw new Error(`The contenders' ids differ on ${name}`);
  }
  const cold = compare("cold", entrants, setup);
  const short = compare("short", entrants, setup);

  const row = (name: string, [ours, ...theirs]: number[]) => [
    name,
    ...[ours, ...theirs].map(figure),
    ...theirs.map((value) => `${(ours / value).toFixed(2)}x`),
  ];
  const rates = (key: "unseen" | "seen" | "decode") =>
    hot.map(({ name, results }) => ({ name, values: results.map((result) => result[key]) }));
  const rateRows = (key: "unseen" | "seen" | "decode", label: string) =>
    rates(key).map(({ name, values }) => row(`${label} ${name}, MB/s`, values));
  const mean = PEERS.map((_, index) =>
    rates("unseen").reduce((product, { values }) => product * values[index], 1) ** (1 / hot.length)
  );
  const coldMs = cold.map(({ coldMs }) => coldMs);

  printTable(`o200k_base on ${setup.runtime}`, [
    ["", ...PEERS, ...PEERS.slice(1).map((name) => `Ratio to ${name}`)],
    ...rateRows("unseen", "Unseen"),
    row("Unseen, geometric mean", mean),
    ...rateRows("seen", "Seen"),
    ...rateRows("decode", "Decode"),
    row("Count of 15 words, µs", short.map(({ shortUs }) => shortUs)),
    row("Cold start, ms", coldMs),
    row("Growth of resident memory, MB", cold.map(({ residentMb }) => residentMb)),
  ]);
  console.log(`\nThe artifact is ${figure(statSync(artifact).size / 1e6)} MB.`);
  return [
    { title: "Unseen text, MB/s (more is better)", groups: rates("unseen") },
    { title: "Cold start, ms (less is better)", groups: [{ name: "first 8 KB", values: coldMs }] },
  ];
}
