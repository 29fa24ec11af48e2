/** Joins and cuts strings while keeping track of which characters the template wrote, and which the request. */

import { type Str, string, type Text } from "./values.ts";

/** A string that the template wrote. */
export function own(content: string): Text {
  const text = string(content);
  text.origin = "template";
  return text;
}

/** A string that was computed from all of `source`: it is the template's only if all of that is. */
export function derive(source: Str, content: string): Text {
  return leaves(source).every((leaf) => leaf.origin === "template") ? own(content) : string(content);
}

/** Takes time for each part, not for the parts' own parts, as templates often grow a string in a loop. */
export function concat(parts: Str[]): Text {
  const text = string("");
  text.origin = parts.filter((part) => part.value !== "");
  for (const part of text.origin) text.value += part.value;
  return text;
}

export function join(parts: Str[], separator: Str): Text {
  return concat(parts.flatMap((part, i) => i > 0 ? [separator, part] : part));
}

/** From `start` to `end`, in UTF-16 units. */
export function cut(text: Str, start: number, end: number = text.value.length): Text {
  const parts: Text[] = [];
  let offset = 0;
  for (const { value, origin } of leaves(text)) {
    if (offset >= end) break;
    const part = value.slice(Math.max(start - offset, 0), end - offset);
    parts.push(origin ? own(part) : string(part));
    offset += value.length;
  }
  return parts.length === 1 ? parts[0] : concat(parts);
}

/** The ranges that the template did not write, in ascending order. */
export function foreignRanges(text: Str): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  let offset = 0;
  for (const { value, origin } of leaves(text)) {
    const start = offset;
    offset += value.length;
    if (origin || start === offset) continue;
    const last = ranges.at(-1);
    if (last?.[1] === start) last[1] = offset;
    else ranges.push([start, offset]);
  }
  return ranges;
}

/** The strings that `text` was joined from, in order. A loop, as the tree can be as deep as the chat is long. */
function leaves(text: Str): Str[] {
  const found: Str[] = [];
  for (const pending = [text]; pending.length > 0;) {
    const next = pending.pop()!;
    if (Array.isArray(next.origin)) { for (const part of next.origin) pending.push(part); }
    else found.push(next);
  }
  return found.reverse();
}
