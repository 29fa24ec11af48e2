/**
 * A BPE model's records, pair table and Bloom filter. src/kernel/assembly/models/merge_table.ts reads them.
 *
 * @module
 */

import { Refusal } from "../refusal.ts";
import { bloomFilter, pairHash } from "./bloom.ts";
import type { Merge } from "./merges.ts";

const MOST_SYMBOLS = 2 ** 21 - 1;

/** Slots for each merge. Probes are rare behind the filter, so the table can be full. */
const SLOTS_PER_MERGE = 1.3;

export interface MergeTable {
  records: Uint32Array;
  pairs: Uint32Array;
  filter: Uint32Array;
  pairSlots: number;
  filterShift: number;
}

/** The symbols are the tokens of `unmergedIds`, and then the merges. */
export function buildMergeTable(unmergedIds: number[], merges: Merge[], symbolOf: (id: number) => number): MergeTable {
  const symbolCount = unmergedIds.length + merges.length;
  if (symbolCount > MOST_SYMBOLS) {
    throw new Refusal(`has ${symbolCount} tokens and merges; the limit is ${MOST_SYMBOLS}`, "source_too_large");
  }
  const records = new Uint32Array(symbolCount * 2);
  unmergedIds.forEach((id, symbol) => records[symbol * 2 + 1] = id << 10);

  const pairSlots = Math.ceil(merges.length * SLOTS_PER_MERGE) + 1;
  const pairs: number[] = new Array(pairSlots).fill(0);
  const hashes: number[] = [];

  // In rank order, so that the commonest merges lie in their own slots.
  merges.forEach((merge, index) => {
    const symbol = unmergedIds.length + index;
    const left = symbolOf(merge.left);
    const right = symbolOf(merge.right);
    records[symbol * 2] = left | right << 21;
    records[symbol * 2 + 1] = right >>> 11 | merge.id << 10 | (merge.outOfOrder ? 1 << 31 : 0);
    const hash = pairHash(left, right);
    hashes.push(hash);
    // The top 32 bits of `hash * pairSlots`, in halves that a double holds exactly.
    let slot = Math.floor(((hash >>> 16) * pairSlots + Math.floor((hash & 0xffff) * pairSlots / 2 ** 16)) / 2 ** 16);
    while (pairs[slot]) slot++;
    pairs[slot] = hash << 21 | symbol;
  });
  pairs.push(0);
  return { records, pairs: Uint32Array.from(pairs), pairSlots, ...bloomFilter(hashes, 8) };
}
