/**
 * A Bloom filter of pairs, which src/kernel/assembly/bloom.ts reads.
 *
 * @module
 */

export function pairHash(left: number, right: number): number {
  const mixed = Math.imul(left, 0x9e3779b1) ^ Math.imul(right, 0x85ebca6b);
  return Math.imul(mixed ^ mixed >>> 15, 0xc2b2ae35) >>> 0;
}

/** The filter's size is the next power of two that gives each hash `bitsEach`. */
export function bloomFilter(hashes: readonly number[], bitsEach: number): { filter: Uint32Array; filterShift: number } {
  const filterShift = 32 - Math.max(1, Math.ceil(Math.log2(hashes.length * bitsEach / 32)));
  const filter = new Uint32Array(2 ** (32 - filterShift));
  for (const hash of hashes) filter[hash >>> filterShift] |= 1 << hash | 1 << (hash >>> 5);
  return { filter, filterShift };
}
