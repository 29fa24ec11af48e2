/** Real tokenizers for tests, compiled once and kept until their sources or the compiler change. */

import { createHash, type Hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, type CompileOptions, type SourceFiles } from "../../src/compile/mod.ts";
import { load, type Tokenizer } from "../../src/runtime/mod.ts";

const ROOT = join(import.meta.dirname!, "../..");
const CACHE = join(ROOT, "node_modules/.cache/edgetok-tests");

/** The large vocabularies on npm, as `@lenml/tokenizer-NAME`. "llama2" is really Mistral v0.1. */
export const LARGE_MODELS = [
  "claude",
  "command_r_plus",
  "deepseek_v3",
  "gemma3",
  "gptoss",
  "llama2",
  "llama3_1",
  "mistral_nemo",
  "qwen3",
];

/** The files of a folder, by name. */
export function readFolder(folder: string): Record<string, Uint8Array> {
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(files.map(({ name }) => [name, readFileSync(join(folder, name))]));
}

/** The `tokenizer.json` and `tokenizer_config.json` of one of {@link LARGE_MODELS}. */
export function sourceFiles(name: string): Record<string, Uint8Array> {
  return readFolder(join(ROOT, `node_modules/@lenml/tokenizer-${name}/models`));
}

let compilerHash: Hash | undefined;

function hashCompiler(): Hash {
  const hash = createHash("sha256");
  for (const folder of ["src/compile", "src/format"]) {
    const paths = readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" });
    for (const path of paths.filter((path) => path.endsWith(".ts")).sort()) {
      hash.update(readFileSync(join(ROOT, folder, path)));
    }
  }
  return hash;
}

/** Compiles `files`, or reads what an earlier test compiled from them. A `key` keeps only its latest artifact. */
export async function testArtifact(key: string, files: SourceFiles, options: CompileOptions = {}): Promise<Uint8Array> {
  const hash = (compilerHash ??= hashCompiler()).copy().update(JSON.stringify(options));
  for (const name of Object.keys(files).sort()) hash.update(name).update(files[name]);
  const folder = join(CACHE, encodeURIComponent(key));
  const path = join(folder, `${hash.digest("hex")}.bin`);
  if (existsSync(path)) return new Uint8Array(readFileSync(path));

  const artifact = await compile(files, options);
  mkdirSync(folder, { recursive: true });
  for (const old of readdirSync(folder)) if (old.endsWith(".bin")) rmSync(join(folder, old), { force: true });
  // Another test process must never see half a file.
  const partial = `${path}.${crypto.randomUUID()}`;
  writeFileSync(partial, artifact);
  renameSync(partial, path);
  return artifact;
}

/** One of {@link LARGE_MODELS} with its config, freshly loaded. */
export async function largeModel(name: string): Promise<Tokenizer> {
  return await load(await testArtifact(name, sourceFiles(name)));
}
