/** The flags that several commands share. The types hold them to the library's options, name for name. */
import { DEFAULT_MODEL } from "../format/names.ts";
import { type DecodeOptions, SPECIAL_TOKEN_MODES, type TextOptions } from "../runtime/options.ts";
import type { Flag } from "./command.ts";

/** `-m MODEL`. */
export const model = {
  type: "string",
  short: "m",
  value: "MODEL",
  default: DEFAULT_MODEL,
  help: "A name, an alias, an artifact, a tokenizer's folder or hf:org/repo",
} as const satisfies Flag;

/** `--json`. */
export const json = { type: "boolean", help: "Print the result as JSON" } as const satisfies Flag;

/** The options of every call that reads text. */
export const textFlags = {
  addSpecialTokens: { type: "boolean", default: true, help: "Leave out the model's BOS and EOS" },
  specialTokens: { type: "string", choices: SPECIAL_TOKEN_MODES, help: "What a special token in the text becomes" },
} as const satisfies Record<keyof TextOptions, Flag>;

/** The options of `decode`. */
export const decodeFlags = {
  skipSpecialTokens: { type: "boolean", help: "Leave special tokens out" },
} as const satisfies Record<keyof DecodeOptions, Flag>;

/** `--chat`. */
export const chat = {
  type: "boolean",
  help: "Read a chat request in JSON, and lay it out as the model does",
} as const satisfies Flag;

/** `--max-tokens N`. */
export const maxTokens = {
  type: "integer",
  short: "n",
  required: true,
  help: "The budget, with BOS and EOS if they are added",
} as const satisfies Flag;
