/**
 * Regular expressions, reduced to what a DFA can run.
 *
 * @module
 */

import { type CharSet, codePointsOf, complement, rangesOf } from "../unicode/char_set.ts";

/** Alternatives are in order of preference. A `look` consumes nothing; `orEdge` lets it hold where the text ends. */
export type Expression =
  | { kind: "set"; set: CharSet }
  | { kind: "sequence" | "choice"; parts: Expression[] }
  | { kind: "repeat"; body: Expression; min: number; max: number; lazy: boolean }
  | { kind: "look"; side: Side; set: CharSet; orEdge: boolean };

export type Side = "ahead" | "behind";

export const oneOf = (set: CharSet): Expression => ({ kind: "set", set });

export const sequence = (...parts: Expression[]): Expression => ({ kind: "sequence", parts });

export const choice = (...parts: Expression[]): Expression => ({ kind: "choice", parts });

export const repeat = (body: Expression, min: number, max: number = Infinity, lazy: boolean = false): Expression => ({
  kind: "repeat",
  body,
  min,
  max,
  lazy,
});

export const literal = (text: string): Expression =>
  sequence(...codePointsOf(text).map((codePoint) => oneOf([codePoint, codePoint + 1])));

export const look = (side: Side, set: CharSet, orEdge: boolean = false): Expression => ({
  kind: "look",
  side,
  set,
  orEdge,
});

export const lookNot = (side: Side, set: CharSet): Expression => look(side, complement(set), true);

export const edge = (side: Side): Expression => look(side, [], true);

/** Whether it can match without consuming anything, taking every look to hold. */
export function canBeEmpty(expression: Expression): boolean {
  switch (expression.kind) {
    case "set":
      return false;
    case "sequence":
      return expression.parts.every(canBeEmpty);
    case "choice":
      return expression.parts.some(canBeEmpty);
    case "repeat":
      return expression.min === 0 || canBeEmpty(expression.body);
    case "look":
      return true;
  }
}

/** The same expression for a JavaScript `RegExp` with the `u` flag, leaving nothing to the host's Unicode tables. */
export function toJavaScript(expression: Expression): string {
  switch (expression.kind) {
    case "set":
      return `[${[...rangesOf(expression.set)].map((range) => range.map(escape).join("-")).join("")}]`;
    case "sequence":
    case "choice":
      return `(?:${expression.parts.map(toJavaScript).join(expression.kind === "choice" ? "|" : "")})`;
    case "repeat": {
      const { body, min, max, lazy } = expression;
      // JavaScript's `?` would not accept an empty match of its body.
      if (min === 0 && max === 1) return toJavaScript(lazy ? choice(sequence(), body) : choice(body, sequence()));
      return `(?:${toJavaScript(body)}){${min},${max === Infinity ? "" : max}}${lazy ? "?" : ""}`;
    }
    case "look": {
      const { side, set, orEdge } = expression;
      const test = orEdge ? `!${toJavaScript(oneOf(complement(set)))}` : `=${toJavaScript(oneOf(set))}`;
      return `(?${side === "behind" ? "<" : ""}${test})`;
    }
  }
}

const escape = (codePoint: number): string => `\\u{${codePoint.toString(16)}}`;
