/** How Python writes a value: `str`, `repr` and `json.dumps`. */

import { own } from "./origin.ts";
import { entriesOf, itemsOf, string, type Text, typeName, type Value } from "./values.ts";

/** Python's `str`, which is also how a template prints. */
export function str(value: Value): Text {
  if (value.type === "StringValue") return value;
  if (value.type === "UndefinedValue") return own("");
  // A number may complete a token of the template's, as in `<|image_{{ loop.index }}|>`.
  return typeof value.value === "number" ? own(repr(value)) : string(repr(value));
}

function repr(value: Value): string {
  switch (value.type) {
    case "StringValue":
      return quote(value.value);
    case "IntegerValue":
      return String(value.value);
    case "FloatValue":
      return floatRepr(value.value);
    case "BooleanValue":
      return value.value ? "True" : "False";
    case "NullValue":
      return "None";
    case "UndefinedValue":
      return "Undefined";
    case "ArrayValue":
      return `[${value.value.map(repr).join(", ")}]`;
    case "TupleValue":
      return `(${value.value.map(repr).join(", ")})`;
    case "ObjectValue":
      return `{${Array.from(value.value, ([key, item]) => `${quote(key)}: ${repr(item)}`).join(", ")}}`;
    default:
      throw new TypeError(`cannot print ${typeName(value)}`);
  }
}

/** JavaScript finds the same digits, but turns to an exponent at other sizes, and does not pad it. */
function floatRepr(number: number): string {
  const [digits, exponent] = number.toExponential().split("e");
  if (+exponent < -4 || +exponent >= 16) return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
  return Number.isInteger(number) ? number.toFixed(1) : String(number);
}

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\" };

const hex = (code: number, digits: number) => code.toString(16).padStart(digits, "0");

function quote(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/['\\]|(?! )[\p{C}\p{Z}]/gu, (character) => {
    if (character === "'") return mark === "'" ? "\\'" : "'";
    const code = character.codePointAt(0)!;
    return ESCAPES[character] ??
      (code < 0x100 ? `\\x${hex(code, 2)}` : code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`);
  });
  return mark + escaped + mark;
}

/** The options of `json.dumps` that transformers' `tojson` passes on. */
export interface JsonStyle {
  ensureAscii: boolean;
  indent?: string;
  separators?: string[];
  sortKeys: boolean;
}

/** Python's `json.dumps`. */
export function dumps(root: Value, { ensureAscii, indent, separators, sortKeys }: JsonStyle): string {
  const [comma, colon] = separators ?? [indent === undefined ? ", " : ",", ": "];
  const quoteJson = (text: string) => {
    const json = JSON.stringify(text);
    return ensureAscii ? json.replace(/[^ -~]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`) : json;
  };
  const write = (value: Value, newline: string): string => {
    if (value.type === "StringValue") return quoteJson(value.value);
    if (value.type === "NullValue") return "null";
    if (value.type === "BooleanValue") return String(value.value);
    if (typeof value.value === "number") return repr(value);

    const inner = newline + (indent ?? "");
    const enclose = (open: string, parts: string[], close: string) =>
      parts.length > 0 ? open + inner + parts.join(comma + inner) + newline + close : open + close;
    const items = itemsOf(value);
    if (items) return enclose("[", items.map((item) => write(item, inner)), "]");
    const entries = entriesOf(value);
    if (!entries) throw new TypeError(`cannot write ${typeName(value)} as JSON`);
    const keys = sortKeys ? [...entries.keys()].sort() : [...entries.keys()];
    return enclose("{", keys.map((key) => quoteJson(key) + colon + write(entries.get(key)!, inner)), "}");
  };
  return write(root, indent === undefined ? "" : "\n");
}
