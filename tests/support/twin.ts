/**
 * The kernel's plain twin: byte-level BPE, WordPiece and Unigram as their definitions read, with no tables and no
 * tricks. It takes a `tokenizer.json`'s model and encodes one piece.
 */

import { BYTE_ALPHABET } from "../../src/format/byte_alphabet.ts";

export const spellBytes = (text) => Array.from(new TextEncoder().encode(text), (byte) => BYTE_ALPHABET[byte]).join("");

/** For a vocabulary that has every character of the text. */
export function bpeTwin({ vocab, merges, ignore_merges }) {
  const ids = new Map(Object.entries(vocab));
  const ranks = new Map(
    merges.map((merge, rank) => [(Array.isArray(merge) ? merge : merge.split(" ")).join("\0"), rank]),
  );
  return (piece) => {
    const parts = ignore_merges && ids.has(piece) ? [piece] : [...piece];
    while (true) {
      const pairRanks = parts.slice(1).map((right, index) => ranks.get(`${parts[index]}\0${right}`) ?? Infinity);
      const lowest = Math.min(...pairRanks);
      if (lowest === Infinity) return parts.map((part) => ids.get(part));
      const index = pairRanks.indexOf(lowest);
      parts.splice(index, 2, parts[index] + parts[index + 1]);
    }
  };
}

export function wordPieceTwin({ vocab, unk_token, continuing_subword_prefix, max_input_chars_per_word }) {
  const ids = new Map(Object.entries(vocab));
  return (piece) => {
    const characters = [...piece];
    if (characters.length > max_input_chars_per_word) return [ids.get(unk_token)];
    const found = [];
    for (let start = 0, end; start < characters.length; start = end) {
      const token = () => (start ? continuing_subword_prefix : "") + characters.slice(start, end).join("");
      for (end = characters.length; !ids.has(token()); end--) if (end === start + 1) return [ids.get(unk_token)];
      found.push(ids.get(token()));
    }
    return found;
  };
}

/** For a vocabulary that has every character of the text. Of equal totals, the longer last token wins. */
export function unigramTwin({ vocab }) {
  const ids = new Map(vocab.map(([token], id) => [token, id]));
  return (piece) => {
    const best = [{ total: 0, ids: [] }];
    for (let end = 1; end <= piece.length; end++) {
      for (let start = 0; start < end; start++) {
        const id = ids.get(piece.slice(start, end));
        if (id === undefined) continue;
        const total = best[start].total + vocab[id][1];
        if (!best[end] || total > best[end].total) best[end] = { total, ids: [...best[start].ids, id] };
      }
    }
    return best[piece.length].ids;
  };
}
