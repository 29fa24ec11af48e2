/** Turns a mask of cuts into a list of addresses. */

/**
 * Appends `base + n` for each bit n, and returns the list's new end. It writes four at a time, whether or not there
 * are that many, so that the loop's end is easy to predict.
 */
@inline
export function addCuts(list: usize, base: usize, cuts: u64): usize {
  const listEnd = list + <usize>popcnt(cuts) * 4;
  do {
    cuts = storeLowest(list, base, cuts);
    cuts = storeLowest(list + 4, base, cuts);
    cuts = storeLowest(list + 8, base, cuts);
    cuts = storeLowest(list + 12, base, cuts);
    list += 16;
  } while (cuts);
  return listEnd;
}

@inline
function storeLowest(at: usize, base: usize, cuts: u64): u64 {
  store<usize>(at, base + <usize>ctz(cuts));
  return cuts & cuts - 1;
}
