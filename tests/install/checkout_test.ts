import assert from "node:assert/strict";
import { existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { folderWith, output, ROOT } from "../support/cli.ts";
import { example, freshClone, HELLO } from "./support.ts";

/** A folder for the PATH that has these programs and no others. */
async function only(...programs: string[]) {
  const folder = folderWith();
  for (const program of programs) {
    const path = program === "deno" ? Deno.execPath() : (await output(["sh", "-c", `command -v ${program}`])).trim();
    symlinkSync(realpathSync(path), join(folder.path, program));
  }
  return folder;
}

Deno.test("with only Node, `npm start` prints the count alone and fetches no development dependency", async () => {
  using clone = await freshClone();
  using bin = await only("node", "npm", "npx", "sh");
  using cache = folderWith();
  const options = { cwd: clone.path, input: HELLO.text, env: { PATH: bin.path, DENO_DIR: cache.path } };
  assert.equal(await output(["npm", "start", "-s", "--", "count"], options), `${HELLO.count}\n`);

  const fetched = readdirSync(join(cache.path, "npm")).flatMap((registry) => {
    return readdirSync(join(cache.path, "npm", registry), { recursive: true, encoding: "utf8" });
  });
  const { default: manifest } = await import(join(ROOT, "package.json"), { with: { type: "json" } });
  const has = (name: string) => fetched.some((path) => path.startsWith(`${name}/`) && path.endsWith("/package.json"));
  assert.ok(has("ignore"));
  assert.deepEqual(Object.keys(manifest.devDependencies).filter(has), []);
  assert.ok(!existsSync(join(clone.path, "node_modules")));
  assert.equal(await output(["git", "status", "--porcelain"], { cwd: clone.path }), "");
});

Deno.test("with only Deno, the cli task counts, and `deno install -g` gives a command that works anywhere", async () => {
  using clone = await freshClone();
  using bin = await only("deno");
  using home = folderWith({ "hello.txt": HELLO.text });
  const env = { PATH: bin.path, DENO_INSTALL_ROOT: home.path };
  const options = { cwd: clone.path, input: HELLO.text, env };
  assert.equal(await output(["deno", "task", "cli", "count"], options), `${HELLO.count}\n`);

  await output(example("deno install -g").trim().split(" "), options);
  const counted = await output([join(home.path, "bin/edgetok"), "count", "hello.txt"], { cwd: home.path, env });
  assert.equal(counted, `${HELLO.count}  hello.txt\n`);
});
