/**
 * Opens models by name or path, on runtimes that have a file system.
 *
 * ```ts
 * import { openModel } from "edgetok/models";
 *
 * const tokenizer = await openModel("gpt-4o");
 * tokenizer.count("hello, this is a test");
 * ```
 *
 * @module
 */
import { load, type Tokenizer } from "../runtime/mod.ts";
import { artifactFor, type ArtifactOptions } from "./artifacts.ts";

export { type Artifact, artifactFor, type ArtifactOptions, type ListedModel, listModels } from "./artifacts.ts";

/**
 * Loads a listed name or alias, an artifact's file, a tokenizer's folder or file, or `hf:org/repo[@revision]`.
 * What has to be compiled is compiled once and kept. As this reads files, do not pass it a stranger's string.
 */
export async function openModel(nameOrPath: string, options?: ArtifactOptions): Promise<Tokenizer> {
  const { bytes } = await artifactFor(nameOrPath, options);
  return await load(bytes);
}
