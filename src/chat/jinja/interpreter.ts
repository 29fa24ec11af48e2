/**
 * Runs a template as transformers does.
 *
 * @huggingface/jinja runs the statements. This subclass takes over the expressions, in which the library follows
 * JavaScript rather than Python, and the output, whose origin it tracks and whose size it limits.
 *
 * @module
 */

import { Environment, Interpreter } from "@huggingface/jinja";
import { EdgetokError } from "../../format/errors.ts";
import { type Dispatcher, FILTERS, GLOBALS, TESTS } from "./builtins.ts";
import { str } from "./forms.ts";
import { iterate, member, operate, substring } from "./operators.ts";
import { concat, own } from "./origin.ts";
import type { Node } from "./syntax.ts";
import { argumentsOf, boolean, itemsOf, list, NONE, numberOf, string, type Text, type Value } from "./values.ts";

type LibraryNode = Parameters<Interpreter["evaluate"]>[0];
type LibraryValue = ReturnType<Interpreter["evaluate"]>;

/** Keywords in Jinja, but variables in the library. */
const CONSTANTS = Object.entries({
  true: boolean(true),
  True: boolean(true),
  false: boolean(false),
  False: boolean(false),
  none: NONE,
  None: NONE,
});

/** A loop or a recursion may write nothing, so they have a limit too: one pass or call for so many units of output. */
const UNITS_PER_STEP = 8;
const MIN_STEPS = 100_000;

/** Renders a parsed template. No string that it makes may be longer than `maxOutput` UTF-16 units. */
export function runTemplate(program: Node, variables: Iterable<[string, Value]>, maxOutput: number): Text {
  const scope = new Environment();
  for (const [name, value] of [...GLOBALS, ...variables, ...CONSTANTS]) scope.setVariable(name, value as LibraryValue);
  return new PythonInterpreter(scope, maxOutput).render(program);
}

const known = (value: Value): Node => ({ type: "Known", value });

class PythonInterpreter extends Interpreter implements Dispatcher {
  readonly #maxOutput: number;
  #stepsLeft: number;
  #output: Text[] = [];
  #written = 0;

  constructor(scope: Environment, maxOutput: number) {
    super(scope);
    this.#maxOutput = maxOutput;
    this.#stepsLeft = Math.max(maxOutput / UNITS_PER_STEP, MIN_STEPS);
  }

  render(program: Node): Text {
    return this.#capture(program, this.global) as Text;
  }

  override evaluate(node: LibraryNode, scope: Environment): LibraryValue {
    return (node ? this.#evaluate(node as Node, scope) : super.evaluate(node, scope)) as LibraryValue;
  }

  filter(name: string, value: Value, positional: Value[]): Value {
    const callee: Node = { type: "Identifier", value: name };
    const call: Node = { type: "CallExpression", callee, args: positional.map(known) };
    return this.#evaluate(
      { type: "FilterExpression", operand: known(value), filter: positional.length > 0 ? call : callee },
      this.global,
    );
  }

  test(name: string, value: Value, other: Value = NONE): boolean {
    const test = TESTS.get(name) ?? this.global.tests.get(name) as ((value: Value) => boolean) | undefined;
    if (!test) throw new Error(`Unknown test: ${name}`);
    return test(value, other);
  }

  #library(node: Node, scope: Environment): Value {
    return super.evaluate(node, scope) as Value;
  }

  #evaluate(node: Node, scope: Environment): Value {
    switch (node.type) {
      case "Known":
        return node.value;
      case "StringLiteral":
        return own(node.value);
      case "Print": {
        const text = str(this.#evaluate(node.value, scope));
        this.#checkSize(this.#written += text.value.length);
        this.#output.push(text);
        return NONE;
      }
      case "Capture":
        return this.#capture({ type: "Program", body: node.body }, scope);
      case "Iterate": {
        // The library unpacks only lists.
        const items = iterate(this.#evaluate(node.value, scope));
        return list(items.map((item) => item.type === "TupleValue" ? list(item.value) : item));
      }
      case "Iteration":
        // What one pass sets is gone in the next.
        this.#step();
        return this.#library({ type: "Program", body: node.body }, new Environment(scope));
      case "CallExpression":
        this.#step();
        return this.#sized(this.#capture(node, scope));
      case "MemberExpression":
        return this.#member(node, scope);
      case "FilterExpression":
        return this.#sized(this.#filter(node, scope));
      case "TestExpression":
        return boolean(this.test(node.test.value, this.#evaluate(node.operand, scope)) !== node.negate);
      case "BinaryExpression": {
        const operator = node.operator.value;
        if (operator === "and" || operator === "or") return this.#library(node, scope);
        const [left, right] = [this.#evaluate(node.left, scope), this.#evaluate(node.right, scope)];
        return this.#sized(
          operate(operator, left, right) ?? this.#library({ ...node, left: known(left), right: known(right) }, scope),
        );
      }
      default:
        return this.#library(node, scope);
    }
  }

  /** Returns what `node` prints, as a macro or a block does, or its value if it prints nothing. */
  #capture(node: Node, scope: Environment): Value {
    const [outer, written] = [this.#output, this.#written];
    const inner: Text[] = this.#output = [];
    this.#written = 0;
    try {
      const value = this.#library(node, scope);
      return inner.length > 0 ? concat(inner) : value;
    } finally {
      [this.#output, this.#written] = [outer, written];
    }
  }

  #member(node: Node & { type: "MemberExpression" }, scope: Environment): Value {
    const object = this.#evaluate(node.object, scope);
    const { property, computed } = node;
    if (property.type === "Identifier" && !computed) return member(object, string(property.value), true);
    if (property.type !== "SliceExpression") return member(object, this.#evaluate(property, scope));
    if (object.type !== "StringValue" || property.step) return this.#library({ ...node, object: known(object) }, scope);
    const [start, stop] = [property.start, property.stop].map((end) => end && numberOf(this.#evaluate(end, scope)));
    return substring(object, start, stop);
  }

  #filter(node: Node & { type: "FilterExpression" }, scope: Environment): Value {
    const [name, args] = node.filter.type === "Identifier" ? [node.filter, []] : [node.filter.callee, node.filter.args];
    const filter = name.type === "Identifier" && FILTERS.get(name.value);
    if (!filter) return this.#library(node, scope);
    const operand = this.#evaluate(node.operand, scope);
    const positional: Value[] = [];
    const named = new Map<string, Value>();
    for (const arg of args) {
      if (arg.type === "KeywordArgumentExpression") named.set(arg.key.value, this.#evaluate(arg.value, scope));
      else positional.push(this.#evaluate(arg, scope));
    }
    return filter(operand, argumentsOf(positional, named), this);
  }

  #sized(value: Value): Value {
    this.#checkSize(value.type === "StringValue" ? value.value.length : itemsOf(value)?.length ?? 0);
    return value;
  }

  #checkSize(size: number): void {
    if (size > this.#maxOutput) throw overLimit(`its output is longer than ${this.#maxOutput} characters`);
  }

  #step(): void {
    if (--this.#stepsLeft < 0) throw overLimit("it takes too many steps");
  }
}

function overLimit(reason: string): EdgetokError {
  return new EdgetokError(
    "template_limit",
    `Cannot render the chat template: ${reason}; shorten the chat or raise maxTemplateOutput`,
  );
}
