/** The answers of transformers 4.57 that `fixtures/transformers/make_cases.py` recorded. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../../src/compile/mod.ts";
import { load } from "../../src/runtime/mod.ts";
import { FIXTURES } from "./sources.ts";

interface Recorded {
  name: string;
  /** By name: the path of a file, or a JSON file's content. */
  files: Record<string, string | object>;
  added: number;
  rows: [text: string, ids: number[], decoded: string, skipped: string][];
}

/** Defines a test for each case of `list`, whose paths start at `root`. */
export function testRecordedCases(list: string, root: string): void {
  for (const line of readFileSync(join(FIXTURES, list), "utf8").trimEnd().split("\n")) {
    const { name, files, added, rows }: Recorded = JSON.parse(line);
    Deno.test(`ids and text equal those of transformers: ${name}`, async () => {
      const sources = Object.entries(files).map((
        [name, content],
      ) => [name, typeof content === "string" ? readFileSync(join(root, content)) : JSON.stringify(content)]);
      const tokenizer = await load(await compile(Object.fromEntries(sources)));
      assert.equal(tokenizer.addedTokens.length, added);
      for (const row of rows) {
        const [text, ids] = row;
        const skipped = tokenizer.decode(ids, { skipSpecialTokens: true });
        assert.deepEqual([text, [...tokenizer.encode(text)], tokenizer.decode(ids), skipped], row);
      }
    });
  }
}
