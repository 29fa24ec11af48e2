/** The four configs of vocab/, from their files to the Worker's answers. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { edgetok, folderWith } from "../support/cli.ts";
import assert from "node:assert/strict";
import { CONFIGS } from "../support/configs.ts";
import { assertServesCases, startWorker } from "../support/worker.ts";

Deno.test("the Worker gives every case of the four configs, compiled and put in KV", async (t) => {
  using cache = folderWith();
  const models = await Promise.all(CONFIGS.map(async ({ name, base }) => {
    const file = join(cache.path, `${name}.out`);
    const args = ["build", name, "-o", file, ...base ? ["--base", base] : []];
    const { code, stderr } = await edgetok(args, { env: { EDGETOK_CACHE: cache.path } });
    assert.equal(code, 0, stderr);
    return { name, aliases: [], bytes: readFileSync(file) };
  }));
  await using worker = await startWorker({ models });
  for (const { name, cases } of CONFIGS) await t.step(name, () => assertServesCases(worker, name, cases));
});
