/** Python's operators, look-ups and iteration, where @huggingface/jinja has JavaScript's. */

import { str } from "./forms.ts";
import { concat, cut, derive } from "./origin.ts";
import { codePointCount, offsetOf, STRING_METHODS } from "./strings.ts";
import {
  boolean,
  entriesOf,
  expectText,
  func,
  integer,
  itemsOf,
  list,
  NONE,
  numberOf,
  string,
  type Text,
  typeName,
  UNDEFINED,
  type Value,
} from "./values.ts";

/** By content, all the way down, and never between a string and a number. */
export function equals(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (numberOf(left) !== undefined) return numberOf(left) === numberOf(right);
  if (left.type !== right.type) return false;
  const [items, otherItems] = [itemsOf(left), itemsOf(right)];
  if (items && otherItems) {
    return items.length === otherItems.length && items.every((item, i) => equals(item, otherItems[i]));
  }
  const [entries, others] = [entriesOf(left), entriesOf(right)];
  if (!entries || !others) return left.value === right.value;
  return entries.size === others.size &&
    [...entries].every(([key, value]) => others.has(key) && equals(value, others.get(key)!));
}

export function contains(container: Value, item: Value): boolean {
  if (container.type === "StringValue") return container.value.includes(expectText(item).value);
  if (container.type === "ObjectValue") return item.type === "StringValue" && container.value.has(item.value);
  return iterate(container).some((other) => equals(item, other));
}

/** What a `for` loop would visit. */
export function iterate(value: Value): Value[] {
  if (value.type === "UndefinedValue") return [];
  if (value.type === "StringValue") return Array.from(value.value, (character) => string(character));
  if (value.type === "ObjectValue") return Array.from(value.value.keys(), (key) => string(key));
  const items = itemsOf(value);
  if (!items) throw new TypeError(`cannot go through the items of ${typeName(value)}`);
  return items;
}

/** Returns `undefined` for an operation in which the library already agrees with Python. */
export function operate(operator: string, left: Value, right: Value): Value | undefined {
  switch (operator) {
    case "==":
    case "!=":
      return boolean(equals(left, right) === (operator === "=="));
    case "in":
    case "not in":
      return boolean(contains(right, left) === (operator === "in"));
    case "~":
      return concat([str(left), str(right)]);
    case "+":
      if (left.type === "StringValue" && right.type === "StringValue") return add(left, right);
      if (left.type !== "StringValue" && right.type !== "StringValue") return undefined;
      throw new TypeError(`cannot add ${typeName(right)} to ${typeName(left)}`);
    case "*":
      if (left.type !== "StringValue" || right.type !== "IntegerValue") return undefined;
      return derive(left, left.value.repeat(Math.max(right.value, 0)));
    case "%":
      if (left.type !== "IntegerValue" || right.type !== "IntegerValue") return undefined;
      return integer((left.value % right.value + right.value) % right.value);
  }
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&#39;", '"': "&#34;" };

function add(left: Text, right: Text): Text {
  if (!left.markup && !right.markup) return concat([left, right]);
  const escape = (text: Text) => text.markup ? text : derive(text, text.value.replace(/[&<>'"]/g, (c) => ENTITIES[c]));
  return Object.assign(concat([escape(left), escape(right)]), { markup: true });
}

/** A dict's entries as a list of pairs. */
export function pairs(entries: Map<string, Value>): Value {
  return list(Array.from(entries, ([key, value]) => list([string(key), value])));
}

function dictMethod(entries: Map<string, Value>, name: string): Value | undefined {
  switch (name) {
    case "items":
      return func(() => pairs(entries));
    case "keys":
      return func(() => list(Array.from(entries.keys(), (key) => string(key))));
    case "values":
      return func(() => list([...entries.values()]));
    case "get":
      return func((argument) => entries.get(argument(0)?.value as string) ?? argument(1) ?? NONE);
  }
}

/** `object.key` if `dotted`, or else `object[key]`. They differ for a dict that has a key such as "items". */
export function member(object: Value, key: Value, dotted = false): Value {
  if (object.type === "UndefinedValue") throw new TypeError(`cannot read ${str(key).value} of a missing value`);
  if (key.type === "IntegerValue") {
    if (object.type !== "StringValue") return itemsOf(object)?.at(key.value) ?? UNDEFINED;
    const character = substring(object, key.value, key.value + 1 || undefined);
    return character.value === "" ? UNDEFINED : character;
  }
  if (key.type !== "StringValue") return UNDEFINED;
  if (object.type === "NamespaceValue") return object.value.get(key.value) ?? UNDEFINED;
  if (object.type === "ObjectValue") {
    const [entry, method] = [object.value.get(key.value), dictMethod(object.value, key.value)];
    return (dotted ? method ?? entry : entry ?? method) ?? UNDEFINED;
  }
  const method = STRING_METHODS.get(key.value);
  return method && object.type === "StringValue" ? func((argument) => method(object, argument)) : UNDEFINED;
}

/** `text[start:stop]`. */
export function substring(text: Text, start = 0, stop = Infinity): Text {
  const length = codePointCount(text.value);
  const offset = (index: number) => offsetOf(text.value, index < 0 ? Math.max(length + index, 0) : index);
  return cut(text, offset(start), offset(stop));
}
