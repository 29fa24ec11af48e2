/** The filters, tests and globals that @huggingface/jinja lacks, or in which it differs from transformers. */

import { dumps, str } from "./forms.ts";
import { contains, equals, iterate, member, pairs } from "./operators.ts";
import { concat, join, own } from "./origin.ts";
import { codePointCount, splitLines, STRING_METHODS, strip, titleWords } from "./strings.ts";
import {
  type Arguments,
  argumentsOf,
  boolean,
  callable,
  dict,
  expectEntries,
  expectText,
  func,
  integer,
  isTrue,
  itemsOf,
  list,
  NONE,
  numberOf,
  string,
  type Text,
  UNDEFINED,
  type Value,
} from "./values.ts";

/** Runs filters and tests by name, the library's included. */
export interface Dispatcher {
  filter(name: string, value: Value, positional: Value[]): Value;
  test(name: string, value: Value, other?: Value): boolean;
}

type Filter = (value: Value, argument: Arguments, dispatcher: Dispatcher) => Value;

const isCollection = (value: Value) =>
  ["StringValue", "ObjectValue", "UndefinedValue"].includes(value.type) || !!itemsOf(value);

export const TESTS: ReadonlyMap<string, (value: Value, other: Value) => boolean> = new Map(
  Object.entries<(value: Value, other: Value) => boolean>({
    iterable: isCollection,
    sequence: isCollection,
    number: (value) => numberOf(value) !== undefined,
    float: (value) => value.type === "FloatValue",
    equalto: equals,
    eq: equals,
    "==": equals,
    ne: (value, other) => !equals(value, other),
    "!=": (value, other) => !equals(value, other),
    in: (value, other) => contains(other, value),
  }),
);

/** Follows a path such as "function.name". */
function attribute(item: Value, path: Value | undefined): Value {
  const keys = path ? str(path).value.split(".") : [];
  return keys.reduce((object, key) => member(object, /^\d+$/.test(key) ? integer(+key) : string(key)), item);
}

/** Jinja's filters that take a sequence read anything false, `None` too, as an empty one. */
const itemsOrNothing = (value: Value) => isTrue(value) ? iterate(value) : [];

function select(wanted: boolean, byAttribute: boolean): Filter {
  return (value, argument, dispatcher) => {
    const first = byAttribute ? 1 : 0;
    const test = argument(first);
    return list(
      itemsOrNothing(value).filter((item) => {
        const subject = byAttribute ? attribute(item, argument(0)) : item;
        return wanted === (test ? dispatcher.test(str(test).value, subject, argument(first + 1)) : isTrue(subject));
      }),
    );
  };
}

const map: Filter = (value, argument, dispatcher) => {
  const [name, ...rest] = [0, 1, 2, 3].flatMap((position) => argument(position) ?? []);
  return list(
    itemsOrNothing(value).map((item) => {
      if (name) return dispatcher.filter(str(name).value, item, rest);
      const found = attribute(item, argument(-1, "attribute"));
      return found.type === "UndefinedValue" ? argument(-1, "default") ?? found : found;
    }),
  );
};

const length: Filter = (value) =>
  integer(value.type === "StringValue" ? codePointCount(value.value) : iterate(value).length);

const fallback: Filter = (value, argument) =>
  value.type === "UndefinedValue" || (isTrue(argument(1, "boolean")) && !isTrue(value))
    ? argument(0, "default_value", true) ?? own("")
    : value;

/** A number of spaces, or the string itself. */
const indentation = (width: Value): Text => width.type === "StringValue" ? width : own(" ".repeat(numberOf(width)!));

const indent: Filter = (value, argument) => {
  const prefix = indentation(argument(0, "width") ?? integer(4));
  const [first, blank] = [isTrue(argument(1, "first")), isTrue(argument(2, "blank"))];
  const lines = splitLines(concat([expectText(value), own("\n")]));
  const indented = lines.map((line, i) => (i === 0 ? first : blank || line.value) ? concat([prefix, line]) : line);
  return join(indented, own("\n"));
};

const tojson: Filter = (value, argument) => {
  const [width, separators] = [argument(1, "indent"), argument(2, "separators")];
  return string(dumps(value, {
    ensureAscii: isTrue(argument(0, "ensure_ascii")),
    indent: width && indentation(width).value,
    separators: separators && iterate(separators).map((separator) => expectText(separator).value),
    sortKeys: isTrue(argument(3, "sort_keys")),
  }));
};

const items: Filter = (value) => value.type === "UndefinedValue" ? list([]) : pairs(expectEntries(value));

const extreme = (reverse: boolean): Filter => (value, _, dispatcher) =>
  iterate(dispatcher.filter("sort", list(iterate(value)), [boolean(reverse)]))[0] ?? UNDEFINED;

const method = (name: string): Filter => (value, argument) => STRING_METHODS.get(name)!(str(value), argument);

export const FILTERS: ReadonlyMap<string, Filter> = new Map(Object.entries<Filter>({
  string: str,
  safe: (value) => Object.assign(concat([str(value)]), { markup: true }),
  trim: (value, argument) => strip(str(value), "both", argument(0, "chars")),
  upper: method("upper"),
  lower: method("lower"),
  capitalize: method("capitalize"),
  replace: (value, argument) =>
    STRING_METHODS.get("replace")!(
      str(value),
      argumentsOf([str(argument(0) ?? NONE), str(argument(1) ?? NONE), argument(2, "count") ?? NONE]),
    ),
  title: (value) => titleWords(str(value)),
  indent,
  tojson,
  length,
  count: length,
  default: fallback,
  d: fallback,
  items,
  list: (value) => list(iterate(value)),
  first: (value) => iterate(value)[0] ?? UNDEFINED,
  last: (value) => iterate(value).at(-1) ?? UNDEFINED,
  min: extreme(false),
  max: extreme(true),
  join: (value, argument) =>
    join(
      iterate(value).map((item) => str(attribute(item, argument(1, "attribute")))),
      str(argument(0, "d") ?? own("")),
    ),
  map,
  select: select(true, false),
  reject: select(false, false),
  selectattr: select(true, true),
  rejectattr: select(false, true),
}));

/** The longest range that Jinja's sandbox allows. */
const MAX_RANGE = 100_000;

function range(argument: Arguments): Value {
  const [first = 0, second, step = 1] = [0, 1, 2].map((position) => numberOf(argument(position)));
  const [start, stop] = second === undefined ? [0, first] : [first, second];
  const length = Math.ceil((stop - start) / step);
  if (step === 0 || length > MAX_RANGE) throw new RangeError(`a range may have at most ${MAX_RANGE} items`);
  return list(Array.from({ length }, (_, i) => integer(start + i * step)));
}

/** Local time with English names, whatever the host's locale, as in Python. */
function strftime(format: string, now: Date): string {
  const pad = (number: number) => String(number).padStart(2, "0");
  const name = (options: Intl.DateTimeFormatOptions) => now.toLocaleDateString("en-US", options);
  const fields: Record<string, () => string> = {
    "%Y": () => String(now.getFullYear()),
    "%y": () => pad(now.getFullYear() % 100),
    "%m": () => pad(now.getMonth() + 1),
    "%d": () => pad(now.getDate()),
    "%-d": () => String(now.getDate()),
    "%H": () => pad(now.getHours()),
    "%M": () => pad(now.getMinutes()),
    "%S": () => pad(now.getSeconds()),
    "%B": () => name({ month: "long" }),
    "%b": () => name({ month: "short" }),
    "%A": () => name({ weekday: "long" }),
    "%a": () => name({ weekday: "short" }),
    "%%": () => "%",
  };
  return format.replace(/%-?./g, (field) => {
    if (!fields[field]) throw new RangeError(`strftime_now does not know ${field}`);
    return fields[field]();
  });
}

export const GLOBALS: ReadonlyMap<string, Value> = new Map([
  ["range", func(range)],
  ["dict", callable((args) => dict(new Map(args.flatMap((arg) => [...expectEntries(arg)]))))],
  ["strftime_now", func((argument) => string(strftime(expectText(argument(0, "format")).value, new Date())))],
  [
    "raise_exception",
    func((argument) => {
      throw new Error(str(argument(0, "message") ?? NONE).value);
    }),
  ],
]);
