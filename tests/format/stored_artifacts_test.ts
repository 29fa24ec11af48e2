/** Artifacts that format 1's compiler wrote, with every kind of stage between them. Never write these files again. */

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { load } from "../../src/runtime/mod.ts";
import { assertAgrees, reference } from "../support/reference.ts";
import { PROSE } from "../support/texts.ts";

const read = (name) => readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url));

for (const name of ["bpe", "unigram", "word_piece", "word_level"]) {
  Deno.test(`a stored ${name} artifact of format 1 gives the reference's ids, spans and text`, async () => {
    const pair = { ours: await load(gunzipSync(read(`${name}.bin.gz`))), theirs: reference(read(`${name}.json`)) };
    for (const text of [...PROSE, "A cafe\u0301 over there"]) await assertAgrees(pair, text, { spans: true });
  });
}
