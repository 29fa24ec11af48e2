/** The schemas of fields that several routes have. A message here finishes the sentence "The field … ". */
import * as v from "valibot";
import { SPECIAL_TOKEN_MODES } from "../../runtime/options.ts";

/** A schema for each field of a request's type, so that an option new to the library cannot be forgotten here. */
export type Entries<Request> = { [Name in keyof Request]-?: v.GenericSchema<Request[Name]> };

/** A field that may be left out, with its description in the OpenAPI document. */
export function optional<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.OptionalSchema<v.GenericSchema<v.InferInput<Schema>>, undefined> {
  return v.optional(v.pipe(schema, v.description(description)) as v.GenericSchema<v.InferInput<Schema>>);
}

/** A field of another service's API that would change the answer, and so cannot be ignored. */
export function refused(reason: string): v.OptionalSchema<v.GenericSchema<never>, undefined> {
  return optional(v.never(`is not accepted: ${reason}`), `Not accepted: ${reason}.`);
}

const AMOUNT = "must be a whole number from 0 up";

export const amount = v.pipe(v.number(AMOUNT), v.integer(AMOUNT), v.minValue(0, AMOUNT));

/** One check for the whole list: `v.array` would copy a million ids and make a result for each. */
export const ids = v.pipe(
  v.custom<number[] | Uint32Array>(
    (list) => list instanceof Uint32Array || Array.isArray(list) && list.every((id) => id === id >>> 0),
    "must be a list of ids, which are whole numbers from 0 up",
  ),
  v.metadata({ type: "array", items: { type: "integer", minimum: 0, maximum: 2 ** 32 - 1 } }),
);

export const model = optional(v.string(), "A name or alias that /v1/models lists. Default: o200k_base.");

export const object = v.looseObject({});

/** Only the outline: `edgetok/chat` checks the rest, and refuses images and audio by name. */
export const messages = v.array(v.looseObject({ role: v.string() }));

export const tools = optional(v.array(object), "The tools on offer, as in OpenAI's Chat Completions.");

export const textOptions = {
  add_special_tokens: optional(v.boolean(), "Whether to add the model's BOS and EOS to a text. Default: true."),
  special_tokens: optional(v.picklist(SPECIAL_TOKEN_MODES), "What a typed special token becomes. Default: parse."),
};

export const skipSpecialTokens = optional(v.boolean(), "Whether to leave special tokens out. Default: false.");
