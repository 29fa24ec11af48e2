/** The values of @huggingface/jinja's interpreter. It exports neither their types nor their classes. */

import { Environment } from "@huggingface/jinja";

interface Tagged<Type, Content> {
  type: Type;
  value: Content;
}

/** A string that knows who wrote it. */
export interface Str extends Tagged<"StringValue", string> {
  /**
   * "template" for the template's own text, or the parts of a concatenation. A string with no origin is taken to be
   * the request's, so an operation that forgets to pass the origin on can never make a control token.
   */
  origin?: "template" | Str[];
  /** Set by the `safe` filter: Python then escapes, as HTML, whatever is added to the string with `+`. */
  markup?: boolean;
}

export type Value =
  & { __bool__(): { value: boolean } }
  & (
    | Str
    | Tagged<"IntegerValue" | "FloatValue", number>
    | Tagged<"BooleanValue", boolean>
    | Tagged<"ArrayValue" | "TupleValue", Value[]>
    | Tagged<"ObjectValue" | "KeywordArgumentsValue" | "NamespaceValue", Map<string, Value>>
    | Tagged<"FunctionValue", (args: Value[]) => Value>
    | Tagged<"NullValue" | "UndefinedValue", undefined>
  );

export type Text = Value & Str;

/** Returns a call's argument by position or by name. `None` counts as not given, unless `keepNone`. */
export type Arguments = (position: number, name?: string, keepNone?: boolean) => Value | undefined;

const convert = (sample: unknown) => new Environment().set("sample", sample) as unknown as Value;

function maker<Content, Made = Value>(sample: unknown): (content: Content) => Made {
  const Class = convert(sample).constructor as new (content: Content) => Made;
  return (content) => new Class(content);
}

export const NONE: Value = convert(null);
export const UNDEFINED: Value = convert(undefined);
export const string: (content: string) => Text = maker("");
export const integer: (content: number) => Value = maker(0);
export const float: (content: number) => Value = maker(0.5);
export const boolean: (content: boolean) => Value = maker(true);
export const list: (content: Value[]) => Value = maker([]);
export const dict: (content: Map<string, Value>) => Value = maker({});
/** Keyword arguments come last, as one value. */
export const callable: (body: (args: Value[]) => Value) => Value = maker(() => {});

/** Makes a function that a template can call. */
export function func(body: (argument: Arguments) => Value): Value {
  return callable((args) => {
    const last = args.at(-1);
    return body(
      last?.type === "KeywordArgumentsValue" ? argumentsOf(args.slice(0, -1), last.value) : argumentsOf(args),
    );
  });
}

export function argumentsOf(positional: Value[], named?: Map<string, Value>): Arguments {
  return (position, name = "", keepNone = false) => {
    const value = positional[position] ?? named?.get(name);
    return value?.type === "NullValue" && !keepNone ? undefined : value;
  };
}

/** Converts JSON data to what Python would read if it were sent through `JSON.stringify`. */
export function fromJson(data: unknown): Value {
  if (typeof data === "string") return string(data);
  if (typeof data === "boolean") return boolean(data);
  if (typeof data === "number") return Number.isInteger(data) && Math.abs(data) < 1e21 ? integer(data) : float(data);
  if (data === null || data === undefined) return NONE;
  if (Array.isArray(data)) return list(Array.from(data, fromJson));
  const entries = new Map<string, Value>();
  for (const [key, value] of Object.entries(data)) if (value !== undefined) entries.set(key, fromJson(value));
  return dict(entries);
}

export const isTrue = (value: Value | undefined): boolean => value?.__bool__().value ?? false;

/** The items of a list or a tuple. */
export const itemsOf = (value: Value): Value[] | undefined => Array.isArray(value.value) ? value.value : undefined;

/** The entries of a dict. */
export const entriesOf = (value: Value): Map<string, Value> | undefined =>
  value.type === "ObjectValue" ? value.value : undefined;

/** The value of a number, or of a boolean, which is a number in Python. */
export const numberOf = (value: Value | undefined): number | undefined =>
  typeof value?.value === "number" || typeof value?.value === "boolean" ? Number(value.value) : undefined;

const TYPE_NAMES: Partial<Record<Value["type"], string>> = {
  StringValue: "a string",
  ArrayValue: "a list",
  TupleValue: "a tuple",
  ObjectValue: "an object",
  IntegerValue: "a number",
  FloatValue: "a number",
  BooleanValue: "a boolean",
  NullValue: "null",
  UndefinedValue: "a missing value",
};

/** For messages, in the words of someone who wrote the request. */
export const typeName = (value: Value = NONE): string => TYPE_NAMES[value.type] ?? "a function or namespace";

export function expectText(value: Value | undefined): Text {
  if (value?.type === "StringValue") return value;
  throw new TypeError(`expected a string, not ${typeName(value)}`);
}

export function expectEntries(value: Value): Map<string, Value> {
  if (value.type === "ObjectValue" || value.type === "KeywordArgumentsValue") return value.value;
  throw new TypeError(`expected an object, not ${typeName(value)}`);
}
