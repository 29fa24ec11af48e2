/** Turns what a user calls a model into its artifact, which is built on first use. */
import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, parse, resolve } from "node:path";
import { resolveName, unknownModel } from "../format/names.ts";
import { cachePath, isUpToDate } from "./cache.ts";
import { readCatalog, type Recipe, recipeOf } from "./catalog.ts";
import { failed } from "./files.ts";
import { PACKAGED, packagedPath } from "./folders.ts";

/** A model of the list in vocab/. */
export interface ListedModel {
  name: string;
  /** One that ends in `*` is a prefix. */
  aliases: string[];
  description: string;
  /** Whether it comes with edgetok. */
  builtIn: boolean;
  /** Whether its files are on this machine, so that it opens with no download. */
  available: boolean;
  /** Where its vocabulary comes from: `hf:org/repo`, or "local" if the user must supply it. */
  base?: string;
}

/** A compiled model. */
export interface Artifact {
  /** The model's name in the list, or else that of its file, folder or repository. */
  name: string;
  aliases: string[];
  bytes: Uint8Array;
}

/** Options of {@link artifactFor}. */
export interface ArtifactOptions {
  /** Hears of downloads, builds and the compiler's warnings, a line at a time. */
  onProgress?(message: string): void;
}

/** Where a model is: in a finished artifact, or to be made by a recipe. */
export type Located = Omit<Artifact, "bytes"> & ({ path: string } | { recipe: Recipe });

const SOURCE_FILE = /\.(json|model|tiktoken|txt)$/i;
const LOOKS_LIKE_PATH = /[/\\]|\.(bin|json|model|tiktoken|txt)$/i;

/** The models of the list in vocab/, in its order. */
export function listModels(): ListedModel[] {
  return readCatalog().map((recipe) => {
    const { name, aliases, description, builtIn, base } = recipe;
    return {
      name,
      aliases,
      description,
      builtIn,
      base,
      available: !base || existsSync(cachePath(recipe, "base.json")),
    };
  });
}

/**
 * The artifact of a listed name or alias, an artifact's file, a tokenizer's folder or file, or `hf:org/repo[@revision]`.
 * What has to be compiled is compiled once and kept.
 */
export async function artifactFor(nameOrPath: string, options: ArtifactOptions = {}): Promise<Artifact> {
  const model = await locate(nameOrPath);
  const { name, aliases } = model;
  if ("recipe" in model && !isUpToDate(model.recipe)) {
    const { build } = await import("./build.ts");
    return { name, aliases, bytes: await build(model.recipe, options) };
  }
  const path = artifactPath(model);
  return { name, aliases, bytes: await readFile(path).catch(failed("read", path)) };
}

/** Finds a model without building it. A whole name wins over a path, and a path that exists over a prefix alias. */
export async function locate(nameOrPath: string): Promise<Located> {
  if (typeof nameOrPath !== "string") throw new TypeError(`The model must be a string, not ${typeof nameOrPath}`);
  if (nameOrPath.startsWith("hf:")) {
    const name = basename(nameOrPath.slice("hf:".length).split("@")[0]);
    return { name, aliases: [], recipe: recipeOf(nameOrPath, { base: nameOrPath }) };
  }
  const catalog = readCatalog();
  const listed = resolveName(nameOrPath, catalog);
  const recipe = catalog.find(({ name }) => name === listed);
  if (recipe?.name !== nameOrPath && !recipe?.aliases.includes(nameOrPath) && existsSync(nameOrPath)) {
    return await locatePath(nameOrPath);
  }
  if (!recipe || (recipe.name !== nameOrPath && LOOKS_LIKE_PATH.test(nameOrPath))) {
    const hub = /^[\w-][\w.-]*\/[\w.-]+$/.test(nameOrPath) ? `; for the hub, write "hf:${nameOrPath}"` : "";
    throw unknownModel(nameOrPath, `it is no file or folder, and no name that "edgetok models" lists${hub}`);
  }
  const { name, aliases } = recipe;
  return PACKAGED && recipe.builtIn ? { name, aliases, path: packagedPath(name) } : { name, aliases, recipe };
}

/** The file that holds a model's artifact once it is built. */
export function artifactPath(model: Located): string {
  return "path" in model ? model.path : cachePath(model.recipe, "bin");
}

async function locatePath(path: string): Promise<Located> {
  const folder = resolve(path);
  const isFolder = statSync(folder).isDirectory();
  const name = isFolder ? basename(folder) : parse(folder).name;
  if (!isFolder && !SOURCE_FILE.test(path)) return { name, aliases: [], path };
  // Many folders share a name, so the cache tells them apart by their paths.
  const [hash] = new BigUint64Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(folder)));
  const cacheName = `${name.slice(0, 20)}-${hash.toString(36)}`;
  return { name, aliases: [], recipe: recipeOf(folder, { folder, cacheName }) };
}
