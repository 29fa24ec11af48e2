/**
 * Estimates what a request costs on OpenAI's models, whose chat format is unpublished.
 *
 * The rule is that of "How to count tokens with tiktoken" in OpenAI's cookbook. It covers string values and flat
 * schemas; tool calls, content parts and nested schemas are charged in the same manner.
 *
 * @module
 */

import { type ChatMessage, type ChatRequest, isRecord } from "./request.ts";

const PER_MESSAGE = 3;
const PER_NAME = 1;
const PER_REPLY = 3;
const PER_TOOL_CALL = 3;
const PER_PROPERTY_LIST = 3;
const PER_PROPERTY = 3;
const PER_ENUM = -3;
const PER_ENUM_ITEM = 3;
const AFTER_TOOLS = 12;

/** The one model for which OpenAI published other figures. */
const FIRST_SNAPSHOT = { model: "gpt-3.5-turbo-0301", perMessage: 4, perName: -1 };

/** Keywords under which a schema holds one or more others, and under which it holds others by name. */
const SUBSCHEMAS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"];
const NAMED_SUBSCHEMAS = ["properties", "patternProperties", "$defs", "definitions"];

/** A fixed number of tokens, or a text to count. */
export type Charge = number | string;

/** Everything that a checked request is charged for. */
export function* charges(request: ChatRequest, tokensPerFunction: number, model?: string): Generator<Charge> {
  const { perMessage, perName } = model === FIRST_SNAPSHOT.model
    ? FIRST_SNAPSHOT
    : { perMessage: PER_MESSAGE, perName: PER_NAME };
  for (const message of request.messages) {
    yield perMessage + (typeof message.name === "string" ? perName : 0);
    yield* messageCharges(message);
  }
  if (request.addGenerationPrompt ?? !request.continueFinalMessage) yield PER_REPLY;

  for (const tool of request.tools ?? []) {
    const { name, description, parameters, input_schema, format } = unwrap(tool);
    yield tokensPerFunction;
    yield `${asText(name)}:${sentence(description)}`;
    yield* schemaCharges(parameters ?? input_schema);
    yield asText(format);
  }
  if (request.tools?.length) yield AFTER_TOOLS;
}

function* messageCharges({ content, tool_calls, ...fields }: ChatMessage): Generator<Charge> {
  yield* values(fields);
  for (const part of Array.isArray(content) ? content : [content]) {
    // A part's type only says which field holds its text.
    yield asText(isRecord(part) ? part.text ?? part.refusal ?? part : part);
  }
  for (const call of tool_calls ?? []) {
    const { name, arguments: args, input } = unwrap(call);
    yield* [PER_TOOL_CALL, asText(name), asText(args ?? input)];
  }
}

function* schemaCharges(schema: unknown): Generator<Charge> {
  if (!isRecord(schema)) return;
  if (Array.isArray(schema.enum) && schema.enum.length > 0) {
    // In one sum, so that a running total never falls.
    yield PER_ENUM + PER_ENUM_ITEM * schema.enum.length;
    for (const item of schema.enum) yield item === null ? "null" : asText(item);
  }
  for (const keyword of NAMED_SUBSCHEMAS) {
    const properties = isRecord(schema[keyword]) ? Object.entries(schema[keyword]) : [];
    if (properties.length > 0) yield PER_PROPERTY_LIST;
    for (const [key, property] of properties) {
      yield* [PER_PROPERTY, `${key}:${summary(property)}`];
      yield* schemaCharges(property);
    }
  }
  for (const inner of SUBSCHEMAS.flatMap((keyword) => schema[keyword]).filter(isRecord)) {
    yield summary(inner);
    yield* schemaCharges(inner);
  }
}

/** `type:description`. */
function summary(schema: unknown): string {
  const { type, $ref, const: constant, description } = isRecord(schema) ? schema : {} as Record<string, unknown>;
  return `${[constant ?? type ?? $ref].flat().map(asText).join(" | ")}:${sentence(description)}`;
}

/** The fields of a tool or a call, which Chat Completions nests under its type and the Responses API does not. */
function unwrap(outer: unknown): Record<string, unknown> {
  if (!isRecord(outer)) return { input: outer };
  return [outer.function, outer.custom].find(isRecord) ?? outer;
}

function* values(data: unknown): Generator<Charge> {
  if (typeof data !== "object" || data === null) yield asText(data);
  else for (const value of Object.values(data)) yield* values(value);
}

function sentence(description: unknown): string {
  return asText(description).replace(/\.$/, "");
}

function asText(data: unknown): string {
  return typeof data === "string" ? data : data === null || data === undefined ? "" : JSON.stringify(data);
}
