/** Makes the clone, the tarball and the projects that a new user would have. */

import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { folderWith, output, ROOT } from "../support/cli.ts";

/** What `echo` would send, and its count in o200k_base. */
export const HELLO = { text: "hello, this is a test\n", count: 7 };

/** A repository with one commit, which holds the work tree less what git ignores. */
export async function freshClone() {
  const clone = folderWith();
  const files = await output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const file of files.split("\0").filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(clone.path, file));
  }
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Test"]]) {
    await output([...git, ...args], { cwd: clone.path });
  }
  return clone;
}

/** An empty project, outside the checkout, into which npm has installed `source`. */
export async function projectWith(source: string) {
  const project = folderWith({ "package.json": '{ "type": "module" }' });
  await output(["npm", "install", "--no-audit", "--no-fund", source], { cwd: project.path });
  return project;
}

/** Packs a fresh clone, with the checkout's development dependencies. */
export async function packed() {
  const clone = await freshClone();
  symlinkSync(join(ROOT, "node_modules"), join(clone.path, "node_modules"));
  const [{ filename, files }] = Object.values<never>(
    JSON.parse(await output(["npm", "pack", "--json"], { cwd: clone.path })),
  ) as { filename: string; files: { path: string }[] }[];
  return { ...clone, tarball: join(clone.path, filename), files: files.map(({ path }) => path) };
}

/** The commands that run a script on each runtime. Deno is denied the network, which shows that none is needed. */
export const RUNTIMES = {
  Node: ["node"],
  Bun: ["bun", "--no-install"],
  Deno: [Deno.execPath(), "run", "-A", "--deny-net", "--cached-only"],
};

/** The code block of docs/install.md that contains `text`. */
export function example(text: string): string {
  const blocks = readFileSync(join(ROOT, "docs/install.md"), "utf8").matchAll(/^```\w+\n(.*?)^```/gms);
  return [...blocks].find(([, code]) => code.includes(text))![1];
}
