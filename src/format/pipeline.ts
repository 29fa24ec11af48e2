/**
 * The pipeline section: a record for each stage, and then their tables.
 *
 * @module
 */

import { padded } from "./artifact.ts";

/** A stage's kind is its index here. New kinds go at the end. */
export const STAGE_KINDS = [
  "addedTokens",
  "map",
  "normalForm",
  "precompiled",
  "prepend",
  "replace",
  "split",
  "scan",
  "seams",
  "bpe",
  "wordPiece",
  "unigram",
  "wordLevel",
] as const;

/** One step of the kernel's pipeline. */
export interface Stage {
  kind: typeof STAGE_KINDS[number];
  /** Numbers and tables, in the order of the fields of the kernel's class for this kind. 0 is also "no table". */
  fields: Record<string, number | ArrayBufferView>;
}

/** The stages, and how many of the first ones need to know where text came from. */
export interface Pipeline {
  stages: Stage[];
  /** For the ids to be right. */
  tracedStages: number;
  /** To tell untrusted text from the rest. */
  guardedStages: number;
}

const RECORD_WORDS = 32;

/** Lays out the section. A record is a kind, a mask of the fields that are tables' offsets, and the fields. */
export function writePipeline({ stages, tracedStages, guardedStages }: Pipeline): Uint8Array {
  const records = new Uint32Array((stages.length + 1) * RECORD_WORDS);
  records.set([stages.length, tracedStages, guardedStages]);
  const tables: [table: ArrayBufferView, offset: number][] = [[records, 0]];
  let length = records.byteLength;
  stages.forEach(({ kind, fields }, index) => {
    const record = records.subarray((index + 1) * RECORD_WORDS);
    record[0] = STAGE_KINDS.indexOf(kind);
    Object.values(fields).forEach((field, position) => {
      if (typeof field === "number") {
        record[2 + position] = field;
        return;
      }
      record[1] |= 1 << position;
      record[2 + position] = length;
      tables.push([field, length]);
      length += padded(field.byteLength);
    });
  });
  const section = new Uint8Array(length);
  for (const [table, offset] of tables) {
    section.set(new Uint8Array(table.buffer, table.byteOffset, table.byteLength), offset);
  }
  return section;
}
