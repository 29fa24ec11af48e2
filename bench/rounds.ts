/** Runs trials in turn, each in a fresh process, and takes medians. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { ContenderName } from "./contenders.ts";
import type { Trials } from "./trial.ts";

export const RUNTIMES = { Deno: ["deno", "run", "-A", "--no-check"], Bun: ["bun", "run"] };

export interface Setup {
  runtime: keyof typeof RUNTIMES;
  rounds: number;
  corpus: string;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** For each of `entrants`, the median of every figure that the trial gives. */
export function compare<Kind extends keyof Trials>(
  kind: Kind,
  entrants: [contender: ContenderName, modelPath: string][],
  { runtime, rounds, corpus }: Setup,
): Awaited<ReturnType<Trials[Kind]>>[] {
  const [command, ...flags] = RUNTIMES[runtime];
  const run = (entrant: string[]) => {
    const args = [...flags, join(import.meta.dirname!, "trial.ts"), kind, ...entrant, corpus];
    return JSON.parse(execFileSync(command, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }));
  };
  const results = Array.from({ length: rounds }, () => entrants.map(run));
  return entrants.map((_, index) => {
    const figures = Object.entries(results[0][index]).map(([name, value]) => [
      name,
      typeof value === "number" ? median(results.map((round) => round[index][name])) : value,
    ]);
    return Object.fromEntries(figures);
  });
}

/** Three significant digits, or the whole number. */
export const figure = (value: number): string => value >= 100 ? value.toFixed(0) : value.toPrecision(3);

export function printTable(title: string, rows: string[][]): void {
  const [head, ...body] = rows.map((cells) => `| ${cells.join(" | ")} |`);
  console.log([`\n### ${title}\n`, head, `|${" --- |".repeat(rows[0].length)}`, ...body].join("\n"));
}
