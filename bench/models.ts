/** Other vocabularies, beside our own o200k_base and the two peers that read a `tokenizer.json`. */

import type { ContenderName } from "./contenders.ts";
import { compare, figure, printTable, type Setup } from "./rounds.ts";

export interface BenchModel {
  name: string;
  json: string;
  artifact: string;
}

const PEERS: ContenderName[] = ["@huggingface/tokenizers", "kitoken"];

export function compareModels(models: BenchModel[], o200k: string, setup: Setup): void {
  const rows = models.map(({ name, json, artifact }) => {
    const peers = PEERS.map((peer): [ContenderName, string] => [peer, json]);
    const [base, ours, ...theirs] = compare("unseen", [["edgetok", o200k], ["edgetok", artifact], ...peers], setup);
    return [
      name,
      figure(ours.unseen),
      `${(100 * ours.unseen / base.unseen).toFixed(0)}%`,
      ...theirs.map(({ unseen, ids }) => figure(unseen) + (ids === ours.ids ? "" : " (other ids)")),
      `${(ours.unseen / Math.max(...theirs.map(({ unseen }) => unseen))).toFixed(1)}x`,
    ];
  });
  printTable("Other models on unseen text, MB/s", [[
    "",
    "edgetok",
    "Of our o200k_base",
    ...PEERS,
    "Ratio to the faster",
  ], ...rows]);
}
