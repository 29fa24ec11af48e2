/**
 * The calls of js-tiktoken, for programs that move over.
 *
 * ```ts
 * import { encodingForModel } from "edgetok/tiktoken";
 *
 * const encoding = encodingForModel("gpt-4o");
 * encoding.decode(encoding.encode("hello world"));
 * ```
 *
 * @module
 */

import { readFileSync } from "node:fs";
import { resolveName, unknownModel } from "../format/names.ts";
import { artifactFor, listModels } from "../models/artifacts.ts";
import { PACKAGED, packagedPath } from "../models/folders.ts";
import { Tokenizer } from "../runtime/mod.ts";
import { Tiktoken } from "./tiktoken.ts";

export { Tiktoken };

/** The name of a built-in model, such as "o200k_base". */
export type TiktokenEncoding = string;

/** An alias of a built-in model, such as "gpt-4o". */
export type TiktokenModel = string;

const BUILT_IN = listModels().filter(({ builtIn }) => builtIn);

/** js-tiktoken's calls are synchronous. The package has its artifacts ready, but a checkout must build them first. */
const built = new Map<string, Uint8Array>();
for (const { name } of PACKAGED ? [] : BUILT_IN) built.set(name, (await artifactFor(name)).bytes);

/** Programs written for js-tiktoken never free an encoding, and some get one for each request. */
const opened = new Map<string, Tokenizer>();

/** Returns the name of the encoding that a model uses. */
export function getEncodingNameForModel(model: TiktokenModel): TiktokenEncoding {
  const name = resolveName(model, BUILT_IN);
  if (name !== undefined) return name;
  const names = BUILT_IN.map(({ name }) => name).join(", ");
  throw unknownModel(
    model,
    `the built-in encodings are ${names}; for another, use new Tiktoken(await openModel(path))`,
  );
}

/** Returns a built-in encoding. Each is loaded once, and then shared. */
export function getEncoding(encoding: TiktokenEncoding, extendSpecialTokens?: Record<string, number>): Tiktoken {
  const name = getEncodingNameForModel(encoding);
  if (!opened.has(name)) opened.set(name, new Tokenizer(built.get(name) ?? readFileSync(packagedPath(name))));
  return new Tiktoken(opened.get(name)!, extendSpecialTokens);
}

/** Returns the encoding that a model uses. */
export function encodingForModel(model: TiktokenModel, extendSpecialTokens?: Record<string, number>): Tiktoken {
  return getEncoding(model, extendSpecialTokens);
}
