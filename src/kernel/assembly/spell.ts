/** Decoding's hot loop: joins the spellings of ids. The steps that follow are the runtime's. */

/** How many bytes the last call of `spell` wrote. */
export let spelledBytes: usize = 0;

/**
 * Joins as many of `count` ids as fit in `room` bytes, leaving out those with a flag in `skip`, and returns how many.
 *
 * The table is the number of ids, an entry for each and one more, and the bytes. An entry is an offset over 4 flags.
 */
export function spell(table: usize, ids: usize, count: u32, skip: u32, start: usize, room: usize): u32 {
  const idCount = load<u32>(table);
  let out = start;
  let index: u32 = 0;
  for (; index < count; index++) {
    const id = load<u32>(ids + index * 4);
    if (id >= idCount) continue;
    const entry = load<u32>(table + id * 4, 4);
    if (entry & skip) continue;
    const from = table + (entry >> 4);
    const length = (load<u32>(table + id * 4, 8) >> 4) - (entry >> 4);
    if (out + length + 16 > start + room) break;
    if (length <= 16) v128.store(out, v128.load(from));
    else memory.copy(out, from, length);
    out += length;
  }
  spelledBytes = out - start;
  return index;
}
