/**
 * The checksum of a section. It guards against damage, not forgery, and is made to be cheap in Wasm SIMD: eight lanes,
 * each stirring in every eighth word. Every step can be undone, so a change to one word always shows.
 *
 * `bytes` starts at a multiple of 4, and its length is a multiple of 32.
 */
export function checksum(bytes: Uint8Array): number {
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  const lanes = new Int32Array(8).fill(1);
  for (let index = 0; index < words.length; index++) {
    const sum = (lanes[index & 7] + words[index]) | 0;
    const spread = sum ^ (sum >>> 15);
    lanes[index & 7] = spread + (spread << 7);
  }
  return lanes.reduce((sum, lane) => Math.imul((sum << 13 | sum >>> 19) ^ lane, 0x9e3779b1), bytes.length) >>> 0;
}
