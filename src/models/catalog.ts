/** Reads vocab/models.json, the one list of named models. */
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { CompileOptions } from "../compile/mod.ts";
import { EdgetokError } from "../format/errors.ts";
import { VOCAB_FOLDER } from "./folders.ts";

/** How a model is made. The fields are those of an entry in the list, which vocab/README.md explains. */
export interface Recipe {
  name: string;
  aliases: string[];
  description: string;
  /** Whether the package carries the artifact. */
  builtIn: boolean;
  /** The files under the model's own: `hf:org/repo[@revision]`, or "local" if the user must supply them. */
  base?: string;
  /** The model's own files. */
  folder?: string;
  /** Digests that source files must have, by file name. */
  sha256?: Record<string, string>;
  options?: Omit<CompileOptions, "onWarning" | "source">;
  /** The first and last id of each run of special tokens named `<|reserved_ID|>`. */
  reserved?: [first: number, last: number][];
}

/** The recipe of a model that has nothing but these fields. */
export function recipeOf(name: string, fields: Partial<Recipe>): Recipe {
  return { aliases: [], description: "", builtIn: false, ...fields, name };
}

/** Every model in the list, with its folder as an absolute path. */
export function readCatalog(): Recipe[] {
  const path = join(VOCAB_FOLDER, "models.json");
  let entries: Record<string, Partial<Recipe>>;
  try {
    entries = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (cause) {
    throw new EdgetokError("invalid_source", `Cannot read "${path}": ${(cause as Error).message}`, { cause });
  }
  return Object.entries(entries).map(([name, entry]) =>
    recipeOf(name, { ...entry, folder: entry.folder && resolve(VOCAB_FOLDER, entry.folder) })
  );
}
