/** Parses a template with @huggingface/jinja, and adds the nodes through which our interpreter takes part. */

import { parse, tokenize } from "@huggingface/jinja";
import { EdgetokError } from "../../format/errors.ts";
import type { Value } from "./values.ts";

type Call = { type: "CallExpression"; callee: Node; args: Node[] };
type Name = { type: "Identifier"; value: string };

/** The nodes that we look into. The library does not export their types. */
export type Node =
  | Name
  | Call
  | { type: "Program" | "Macro" | "CallStatement"; body: Node[] }
  | { type: "If"; body: Node[]; alternate: Node[] }
  | { type: "For"; iterable: Node; body: Node[]; defaultBlock: Node[] }
  | { type: "Set"; value: Node | null; body: Node[] }
  | { type: "FilterStatement"; filter: Name | Call; body: Node[] }
  | { type: "Comment" | "Break" | "Continue" }
  | { type: "StringLiteral"; value: string }
  | { type: "SelectExpression"; lhs: Node }
  | { type: "BinaryExpression"; operator: { value: string }; left: Node; right: Node }
  | { type: "FilterExpression"; operand: Node; filter: Name | Call }
  | { type: "TestExpression"; operand: Node; negate: boolean; test: Name }
  | { type: "MemberExpression"; object: Node; property: Node; computed: boolean }
  | { type: "SliceExpression"; start?: Node; stop?: Node; step?: Node }
  | { type: "KeywordArgumentExpression"; key: Name; value: Node }
  // Ours. `Print` writes to the output, and `Capture` returns what its body writes.
  | { type: "Print" | "Iterate"; value: Node }
  | { type: "Capture" | "Iteration"; body: Node[] }
  | { type: "Known"; value: Value };

export function parseTemplate(source: string): Node {
  return read(source, (tokens) => prepare(parse(tokens) as Node));
}

/** A template's plain text and its string literals, with their escapes resolved. */
export function literalsOf(source: string): string[] {
  return read(
    source,
    (tokens) => tokens.flatMap(({ type, value }) => type === "Text" || type === "StringLiteral" ? value : []),
  );
}

function read<Result>(source: string, use: (tokens: ReturnType<typeof tokenize>) => Result): Result {
  try {
    // These are transformers' settings. Jinja also reads every kind of line end as "\n".
    return use(tokenize(source.replace(/\r\n?/g, "\n"), { lstrip_blocks: true, trim_blocks: true }));
  } catch (cause) {
    // The parser reads past its last token when a block is never closed.
    const reason = cause instanceof TypeError ? "it ends inside a block" : (cause as Error).message;
    throw new EdgetokError("invalid_template", `Cannot parse the model's chat template: ${reason}`, { cause });
  }
}

/** The library joins output as plain strings, which would lose their origin, so all output is sent through `Print`. */
function prepare(node: Node): Node {
  // The library finds a macro's use of `caller` or `kwargs` by walking the nodes that descend from its own base class.
  const add = (fields: Node): Node => Object.assign(Object.create(Object.getPrototypeOf(node)), fields);
  if ("body" in node) node.body = node.body.map(prepare);
  switch (node.type) {
    case "If":
      node.alternate = node.alternate.map(prepare);
      return node;
    case "For":
      if (node.iterable.type !== "SelectExpression") node.iterable = add({ type: "Iterate", value: node.iterable });
      else node.iterable.lhs = add({ type: "Iterate", value: node.iterable.lhs });
      node.body = [add({ type: "Iteration", body: node.body })];
      node.defaultBlock = node.defaultBlock.map(prepare);
      return node;
    case "Set":
      node.value ??= add({ type: "Capture", body: node.body });
      return node;
    case "FilterStatement": {
      const operand = add({ type: "Capture", body: node.body });
      return add({ type: "Print", value: add({ type: "FilterExpression", operand, filter: node.filter }) });
    }
    case "Program":
    case "Macro":
    case "CallStatement":
    case "Comment":
    case "Break":
    case "Continue":
      return node;
    default:
      return add({ type: "Print", value: node });
  }
}
