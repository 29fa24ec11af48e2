/** Python's string methods. They count code points, and their whitespace is not JavaScript's. */

import { concat, cut, derive, join } from "./origin.ts";
import { str } from "./forms.ts";
import {
  type Arguments,
  boolean,
  expectText,
  integer,
  itemsOf,
  list,
  numberOf,
  type Text,
  type Value,
} from "./values.ts";

/** What `str.isspace` accepts: unlike JavaScript's `\s`, U+001C to U+001F and U+0085, but not U+FEFF. */
const WHITESPACE = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008" +
  "\u2009\u200a\u2028\u2029\u202f\u205f\u3000";
const SPACES = new Set(WHITESPACE);
const WORD = new RegExp(`[^${WHITESPACE}]+`, "g");

// deno-lint-ignore no-control-regex -- Python ends lines at these.
const LINE_END = /\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/g;

const ASTRAL = /[\ud800-\udbff][\udc00-\udfff]/g;

/** Python's `len`. */
export function codePointCount(text: string): number {
  return text.replace(ASTRAL, "_").length;
}

/** The UTF-16 offset of the code point at `index`. */
export function offsetOf(text: string, index: number): number {
  let offset = index;
  for (const match of text.matchAll(ASTRAL)) {
    if (match.index >= offset) break;
    offset++;
  }
  return offset;
}

export function strip(text: Text, sides: "both" | "left" | "right", characters?: Value): Text {
  const set = characters ? new Set(expectText(characters).value) : SPACES;
  const { value } = text;
  let start = 0;
  let end = value.length;
  // Two units are in the set only if they are one character.
  const width = (pair: string, unit: string) => set.has(pair) ? pair.length : set.has(unit) ? 1 : 0;
  for (let step = 1; sides !== "right" && step > 0 && start < end; start += step) {
    step = width(value.slice(start, start + 2), value[start]);
  }
  for (let step = 1; sides !== "left" && step > 0 && start < end; end -= step) {
    step = width(value.slice(Math.max(end - 2, start), end), value[end - 1]);
  }
  return cut(text, start, end);
}

/** The parts of `text` around separators of `length` units at `offsets`. */
function around(text: Text, offsets: number[], length: number): Text[] {
  return [-length, ...offsets].map((offset, i) => cut(text, offset + length, offsets[i]));
}

function split(text: Text, separator: Value | undefined, most = -1): Text[] {
  const { value } = text;
  if (!separator) {
    const words: Text[] = [];
    for (const { 0: word, index } of value.matchAll(WORD)) {
      if (words.length === most) return [...words, cut(text, index)];
      words.push(cut(text, index, index + word.length));
    }
    return words;
  }
  const needle = expectText(separator).value;
  if (needle === "") throw new RangeError("empty separator");
  const offsets: number[] = [];
  for (
    let at = value.indexOf(needle);
    at >= 0 && offsets.length !== most;
    at = value.indexOf(needle, at + needle.length)
  ) {
    offsets.push(at);
  }
  return around(text, offsets, needle.length);
}

function rsplit(text: Text, separator: Value | undefined, most = -1): Text[] {
  const needle = expectText(separator).value;
  if (needle === "") throw new RangeError("empty separator");
  const offsets: number[] = [];
  for (let at = text.value.length; at >= needle.length && offsets.length !== most; offsets.push(at)) {
    at = text.value.lastIndexOf(needle, at - needle.length);
    if (at < 0) break;
  }
  return around(text, offsets.reverse(), needle.length);
}

export function splitLines(text: Text): Text[] {
  const lines: Text[] = [];
  let start = 0;
  for (const { 0: end, index } of text.value.matchAll(LINE_END)) {
    lines.push(cut(text, start, index));
    start = index + end.length;
  }
  return start < text.value.length ? [...lines, cut(text, start)] : lines;
}

/** Fills in `{}`, `{0}` and `{name}`. */
function format(text: Text, argument: Arguments): Text {
  const parts: Text[] = [];
  let start = 0;
  let next = 0;
  for (const { 0: field, 1: name, index } of text.value.matchAll(/{{|}}|{([^{}]*)}/g)) {
    const value = name === undefined ? cut(text, index, index + 1) : argument(name === "" ? next++ : +name, name, true);
    if (!value) throw new RangeError(`cannot format ${field}`);
    parts.push(cut(text, start, index), str(value));
    start = index + field.length;
  }
  return concat([...parts, cut(text, start)]);
}

function capitalize(word: string): string {
  const [first = ""] = word;
  return first.toUpperCase() + word.slice(first.length).toLowerCase();
}

/** Jinja's `title` filter, whose words are not those of `str.title`. */
export function titleWords(text: Text): Text {
  return derive(text, text.value.replace(/[^-\s({[<]+/g, capitalize));
}

const choices = (value: Value | undefined) =>
  ((value && itemsOf(value)) ?? [value]).map((one) => expectText(one).value);

export const STRING_METHODS: ReadonlyMap<string, (text: Text, argument: Arguments) => Value> = new Map(
  Object.entries<(text: Text, argument: Arguments) => Value>({
    strip: (text, argument) => strip(text, "both", argument(0)),
    lstrip: (text, argument) => strip(text, "left", argument(0)),
    rstrip: (text, argument) => strip(text, "right", argument(0)),
    split: (text, argument) => list(split(text, argument(0, "sep"), numberOf(argument(1, "maxsplit")))),
    rsplit: (text, argument) => list(rsplit(text, argument(0, "sep"), numberOf(argument(1, "maxsplit")))),
    splitlines: (text) => list(splitLines(text)),
    replace: (text, argument) =>
      join(split(text, expectText(argument(0)), numberOf(argument(2, "count"))), expectText(argument(1))),
    join: (text, argument) => join((itemsOf(argument(0)!) ?? [undefined]).map(expectText), text),
    format,
    startswith: (text, argument) => boolean(choices(argument(0)).some((start) => text.value.startsWith(start))),
    endswith: (text, argument) => boolean(choices(argument(0)).some((end) => text.value.endsWith(end))),
    find: ({ value }, argument) => {
      const offset = value.indexOf(expectText(argument(0)).value, offsetOf(value, numberOf(argument(1)) ?? 0));
      return integer(offset < 0 ? -1 : codePointCount(value.slice(0, offset)));
    },
    count: (text, argument) => integer(text.value.split(expectText(argument(0)).value).length - 1),
    upper: (text) => derive(text, text.value.toUpperCase()),
    lower: (text) => derive(text, text.value.toLowerCase()),
    capitalize: (text) => derive(text, capitalize(text.value)),
    title: (text) => derive(text, text.value.replace(/\p{Cased}+/gu, capitalize)),
  }),
);
