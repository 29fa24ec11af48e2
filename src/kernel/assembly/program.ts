/** The artifact's pipeline section, which src/format/pipeline.ts writes. */

/** A stage's record: its kind, a mask of the words that are offsets of tables, and its words. */
export const RECORD_BYTES: usize = 128;

/** The section's head, which has the size of a record. The records follow it. */
@unmanaged
export class Program {
  stageCount: u32;
  /** How many stages need origins for ids alone. */
  tracedStages: u32;
  /** How many stages need origins to tell untrusted text. */
  guardedStages: u32;
}
