/** The post-processor of a `tokenizer.json`, reduced to what it does to a single text. */

import * as v from "valibot";
import type { Description } from "../description.ts";
import { quote } from "../quote.ts";
import { AnyObject, Id, parse, refusal } from "./source_file.ts";
import { readSteps } from "./steps.ts";

const FILE = "tokenizer.json";

const TokenWithId = v.tuple([v.string(), Id]);

const Template = v.object({
  type: v.literal("TemplateProcessing"),
  single: v.array(v.union([
    v.object({ Sequence: v.object({ id: v.literal("A") }) }),
    v.object({ SpecialToken: v.object({ id: v.string() }) }),
  ], "the Sequence A or a SpecialToken")),
  special_tokens: AnyObject,
});

const ProcessorSchema = v.variant("type", [
  v.object({ type: v.literal("ByteLevel"), add_prefix_space: v.boolean(), trim_offsets: v.boolean() }),
  // The reference tells these two apart by their fields, not by their type.
  v.object({
    type: v.picklist(["BertProcessing", "RobertaProcessing"]),
    cls: TokenWithId,
    sep: TokenWithId,
    add_prefix_space: v.optional(v.boolean()),
    trim_offsets: v.optional(v.boolean()),
  }),
  Template,
]);

type Frame = Pick<Description, "before" | "after">;

function templateFrame({ single, special_tokens }: v.InferOutput<typeof Template>, field: string): Frame {
  const texts = single.filter((piece) => "Sequence" in piece);
  if (texts.length !== 1) {
    throw refusal(FILE, `${field}.single holds the text ${texts.length} times, not once`, "unsupported");
  }
  const ids = single.map((piece) => {
    if ("Sequence" in piece) return [];
    const name = piece.SpecialToken.id;
    const place = `${field}.special_tokens[${quote(name)}]`;
    return parse(v.object({ ids: v.array(Id) }), special_tokens[name], FILE, place).ids;
  });
  const text = single.indexOf(texts[0]);
  return { before: ids.slice(0, text).flat(), after: ids.slice(text).flat() };
}

export function readPostProcessor(value: unknown): Frame & Pick<Description, "trimSpans"> {
  const trimSpans: Description["trimSpans"] = [];
  let frame: Frame | undefined;
  for (const step of readSteps(ProcessorSchema, value, "post_processor", "processors")) {
    if (step.type !== "TemplateProcessing" && step.trim_offsets && step.add_prefix_space !== undefined) {
      trimSpans.push({ keepPrefixSpace: step.add_prefix_space });
    }
    if (step.type === "ByteLevel") continue;
    // The reference would take the first one's tokens for the second text of a pair.
    if (frame) throw refusal(FILE, `${step.field} is a second post-processor that adds tokens`, "unsupported");
    frame = step.type === "TemplateProcessing"
      ? templateFrame(step, step.field)
      : { before: [step.cls[1]], after: [step.sep[1]] };
  }
  return { before: [], after: [], ...frame, trimSpans };
}
