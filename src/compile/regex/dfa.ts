/**
 * Turns an expression into a DFA that finds the match which a backtracking engine would.
 *
 * A state is a list of NFA nodes in order of preference; a match ends all that are less preferred. A match is reported
 * on the character after it, which is what lets a state look one character ahead at no cost.
 *
 * @module
 */

import { LIMITS } from "../limits.ts";
import { Refusal } from "../refusal.ts";
import { type CharSet, CODE_POINTS, fromRanges, has } from "../unicode/char_set.ts";
import type { Expression, Side } from "./expression.ts";

/** The class of the place before the first character and after the last. */
export const EDGE = 0;
export const DEAD = 0;
/** The first state, unless the DFA has `starts`. No transition leads back to it. */
export const START = 1;

export interface Dfa {
  /** The characters of each class. */
  classes: CharSet[];
  /** By state and class: the next state, shifted left over a bit that says a match ended before this character. */
  transitions: number[][];
  /** If the expression looks behind: the first state, by the class of the character before. */
  starts?: number[];
}

type Node =
  | { kind: "match" }
  | { kind: "fork"; next: Node[] }
  | { kind: "set"; set: CharSet; next: Node }
  | { kind: "look"; side: Side; set: CharSet; orEdge: boolean; next: Node };

/** Bounds on the work, so that a pattern past the limits is refused quickly. */
const MOST_NODES = 50_000;
const MOST_STEPS = 30_000_000;

const tooLarge = (what: string): Refusal => new Refusal(`has a pattern that needs ${what}`, "source_too_large");

export function buildDfa(expression: Expression): Dfa {
  const { first, nodes } = buildNfa(expression);
  const tests = nodes.filter((node) => node.kind === "set" || node.kind === "look");
  const classes = partition(tests.map(({ set }) => set));
  const holds = (node: typeof tests[number], characterClass: number): boolean =>
    characterClass === EDGE ? node.kind === "look" && node.orEdge : has(node.set, classes[characterClass][0]);

  // Classes that no look behind tells apart are one context, named by the first of them.
  const behind = tests.filter((node) => node.kind === "look" && node.side === "behind");
  const answers = classes.map((_, characterClass) => behind.map((node) => holds(node, characterClass)).join());
  const contexts = answers.map((answer) => answers.indexOf(answer));

  const states: { threads: Node[]; context: number }[] = [{ threads: [], context: EDGE }];
  const numbers = new Map<string, number>();
  const stateOf = (name: string, threads: Node[], context: number): number => {
    const key = `${name}/${context}`;
    if (!numbers.has(key)) numbers.set(key, states.push({ threads, context }) - 1);
    if (states.length > LIMITS.dfaStates) throw tooLarge(`over ${LIMITS.dfaStates} DFA states`);
    return numbers.get(key)!;
  };
  const starts = contexts.map((context) => stateOf("start", [first], context));
  const positions = new Map(nodes.map((node, index) => [node, index]));

  let steps = 0;
  const transition = (threads: Node[], context: number, characterClass: number): number => {
    const seen = new Set<Node>();
    const moved = new Set<Node>();
    const pending = threads.toReversed();
    let node: Node | undefined;
    while ((node = pending.pop()) && node.kind !== "match") {
      if (seen.has(node)) continue;
      seen.add(node);
      if (++steps > MOST_STEPS) throw tooLarge("too large a DFA");
      if (node.kind === "fork") pending.push(...node.next.toReversed());
      else if (node.kind === "set") holds(node, characterClass) && moved.add(node.next);
      else if (holds(node, node.side === "ahead" ? characterClass : context)) pending.push(node.next);
    }
    const next = [...moved];
    const name = next.map((thread) => positions.get(thread)).join();
    return (next.length ? stateOf(name, next, contexts[characterClass]) : DEAD) << 1 | (node ? 1 : 0);
  };

  const transitions: number[][] = [];
  // The list grows as it is walked.
  for (const { threads, context } of states) {
    transitions.push(classes.map((_, characterClass) => transition(threads, context, characterClass)));
  }
  return { classes, transitions, starts: behind.length ? starts : undefined };
}

function buildNfa(whole: Expression): { first: Node; nodes: Node[] } {
  const nodes: Node[] = [];
  let work = 0;
  const add = <T extends Node>(node: T): T => (nodes.push(node), node);

  /** The node that matches `expression` and goes on to `next`. */
  function before(next: Node, expression: Expression): Node {
    if (++work > MOST_NODES) throw tooLarge("too many repeats to be written out");
    switch (expression.kind) {
      case "set":
      case "look":
        return add({ ...expression, next });
      case "sequence":
        return expression.parts.reduceRight(before, next);
      case "choice":
        return add({ kind: "fork", next: expression.parts.map((part) => before(next, part)) });
      case "repeat": {
        const { body, min, max, lazy } = expression;
        const ways = (again: Node): Node[] => lazy ? [next, again] : [again, next];
        let node = next;
        if (max === Infinity) {
          const loop = node = add({ kind: "fork", next: [] as Node[] });
          loop.next = ways(before(loop, body));
        } else {
          for (let count = min; count < max; count++) node = add({ kind: "fork", next: ways(before(node, body)) });
        }
        for (let count = 0; count < min; count++) node = before(node, body);
        return node;
      }
    }
  }
  return { first: before(add({ kind: "match" }), whole), nodes };
}

/** Groups the characters that no set tells apart. Class 0 is the edge, and has none. */
function partition(allSets: CharSet[]): CharSet[] {
  const sets = [...new Map([...new Set(allSets)].map((set) => [set.join(), set])).values()];
  const edges = [...new Set([0, CODE_POINTS, ...sets.flat()])].sort((a, b) => a - b);
  const classes = new Map<string, [number, number][]>();
  for (let index = 1; index < edges.length; index++) {
    const signature = sets.map((set) => Number(has(set, edges[index - 1]))).join("");
    if (!classes.has(signature)) classes.set(signature, []);
    classes.get(signature)!.push([edges[index - 1], edges[index] - 1]);
    if (classes.size > LIMITS.characterClasses) throw tooLarge(`over ${LIMITS.characterClasses} classes of characters`);
  }
  return [[], ...[...classes.values()].map(fromRanges)];
}
