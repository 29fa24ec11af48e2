/** A Bloom filter of pairs, with both bits of a pair in one word. src/compile/build/bloom.ts builds it. */

@inline
export function pairHash(left: u32, right: u32): u32 {
  const mixed = left * 0x9e3779b1 ^ right * 0x85ebca6b;
  return (mixed ^ mixed >> 15) * 0xc2b2ae35;
}

@inline
export function mayHold(filter: usize, shift: u32, hash: u32): bool {
  const word = load<u32>(filter + (hash >> shift) * 4);
  return (word >> hash & word >> (hash >> 5) & 1) != 0;
}
