/** Where sources and artifacts lie, in a checkout and in the installed package. */
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

/** Whether this is the package, where src/ has become dist/. The package never writes into its own folder. */
export const PACKAGED: boolean = !import.meta.url.endsWith(".ts");

/** src/ or dist/. */
export const CODE_FOLDER: string = fileURLToPath(new URL("..", import.meta.url));

/** The list of models, and their sources. */
export const VOCAB_FOLDER: string = join(CODE_FOLDER, "..", "vocab");

/** edgetok's own package.json. */
export function readManifest(): { version: string; dependencies: Record<string, string> } {
  return JSON.parse(readFileSync(join(CODE_FOLDER, "..", "package.json"), "utf8"));
}

/** Where the package carries a built-in model. */
export function packagedPath(name: string): string {
  return join(CODE_FOLDER, "..", "dist", "artifacts", `${name}.bin`);
}

/** Where what is built on this machine is kept. */
export function cacheFolder(): string {
  const { env } = process;
  if (env.EDGETOK_CACHE) return env.EDGETOK_CACHE;
  if (!PACKAGED) return join(VOCAB_FOLDER, "build");
  return join(env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(homedir(), ".cache"), "edgetok");
}
