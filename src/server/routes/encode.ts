/** /v1/count and /v1/encode, which take the same input: a text, a batch of texts or a chat. */
import * as v from "valibot";
import type { ChatRequest } from "../../chat/mod.ts";
import { gaplessBoundaries } from "../../runtime/boundaries.ts";
import type { TextOptions } from "../../runtime/mod.ts";
import type { CountReply, CountRequest, EncodeRequest } from "../api.ts";
import { ServiceError } from "../errors.ts";
import { lazily } from "../reply.ts";
import * as bounded from "./bounded.ts";
import * as fields from "./fields.ts";
import { type Entries, optional } from "./fields.ts";
import { checkOneOf, defineRoute, type Job } from "./route.ts";

const CHAT_FIELDS = ["tools", "add_generation_prompt", "continue_final_message", "template", "template_args"] as const;

const countRequest = v.strictObject(
  {
    model: fields.model,
    text: optional(v.string(), "One text."),
    texts: optional(v.array(v.string()), "Several texts, each taken on its own."),
    messages: optional(fields.messages, "A chat, laid out by the model's own template."),
    tools: fields.tools,
    add_generation_prompt: optional(v.boolean(), "Whether a chat ends with the start of a reply. Default: true."),
    continue_final_message: optional(v.boolean(), "Whether a chat's last message is left open. Default: false."),
    template: optional(v.string(), "The name of one of the model's own templates."),
    template_args: optional(fields.object, "More variables for the chat template."),
    limit: optional(fields.amount, "Stop as soon as the total is over this."),
    ...fields.textOptions,
  } satisfies Entries<CountRequest>,
);

const encodeRequest = v.strictObject(
  {
    ...countRequest.entries,
    offsets: optional(v.boolean(), "Also give each token's [start, end) in the text, in UTF-16 units."),
    pieces: optional(v.boolean(), "Also give each token's share of the text, or of the laid-out chat."),
  } satisfies Entries<EncodeRequest>,
);

interface Encoded {
  ids: Uint32Array;
  offsets?: Iterable<[start: number, end: number]>;
  pieces?: Iterable<string>;
}

export const count = defineRoute({
  path: "/v1/count",
  summary: "Count the tokens of a text, several texts or a chat",
  native: true,
  request: countRequest,
  reply: () =>
    v.object({
      model: v.string(),
      count: fields.amount,
      exact: v.boolean(),
      counts: optional(v.array(fields.amount), "For texts: each one's count, up to the one that passed the limit."),
      over_limit: optional(v.boolean(), "With limit. When true, count is limit + 1."),
    }),
  run: countInput,
});

export const encode = defineRoute({
  path: "/v1/encode",
  summary: "Encode a text, several texts or a chat",
  native: true,
  request: encodeRequest,
  reply: () => {
    const perText = (list: v.GenericSchema) => v.union([list, v.array(list)]);
    return v.object({
      model: v.string(),
      ids: perText(fields.ids),
      count: fields.amount,
      offsets: v.optional(perText(v.array(v.tuple([fields.amount, fields.amount])))),
      pieces: v.optional(perText(v.array(v.string()))),
      over_limit: optional(v.boolean(), "With limit. When true, ids is empty and count is limit + 1."),
    });
  },
  run(request, job) {
    checkInput(request);
    if (request.messages && request.offsets) {
      throw new ServiceError("invalid_request", 'A chat has no one text for "offsets" to point into; ask for "pieces"');
    }
    const over_limit = request.limit === undefined ? undefined : countInput(request, job).over_limit;
    if (over_limit) return { model: job.name, ids: new Uint32Array(), count: job.tokens, over_limit };

    job.tokens = 0;
    const encoded = request.texts
      ? columns(bounded.batch(job, request.texts).map((text) => encodeText(text, request, job)), request)
      : request.messages
      ? encodeChat(request, job)
      : encodeText(request.text!, request, job);
    return { model: job.name, ...encoded, count: job.tokens, over_limit };
  },
});

/** The library's options for a request's. */
export function textOptions(request: Pick<CountRequest, "add_special_tokens" | "special_tokens">): TextOptions {
  return { addSpecialTokens: request.add_special_tokens, specialTokens: request.special_tokens };
}

/** The library's chat for a request that has `messages`. */
export function chatOf(request: Pick<CountRequest, "messages" | typeof CHAT_FIELDS[number]>): ChatRequest {
  return {
    messages: request.messages!,
    tools: request.tools,
    addGenerationPrompt: request.add_generation_prompt,
    continueFinalMessage: request.continue_final_message,
    template: request.template,
    templateArgs: request.template_args,
  };
}

function checkInput(request: CountRequest): void {
  checkOneOf(request, ["text", "texts", "messages"]);
  const stray = CHAT_FIELDS.find((name) => name in request);
  if (stray && !request.messages) throw new ServiceError("invalid_request", `The field "${stray}" needs "messages"`);
  if (request.messages && request.add_special_tokens) {
    throw new ServiceError("invalid_request", 'A chat\'s template adds BOS and EOS; leave out "add_special_tokens"');
  }
}

function countInput(request: CountRequest, job: Job): CountReply {
  checkInput(request);
  const { limit } = request;
  let exact = true;
  const counts: number[] = [];
  if (request.messages) {
    const options = { specialTokens: request.special_tokens, limit, model: request.model };
    ({ exact } = bounded.countMessages(job, chatOf(request), options));
  } else {
    for (const text of bounded.batch(job, request.texts ?? [request.text!])) {
      const left = limit === undefined ? undefined : limit - job.tokens;
      if (left !== undefined && left < 0) break;
      counts.push(job.tokenizer.count(text, { ...textOptions(request), limit: left }));
      job.tokens += counts[counts.length - 1];
    }
  }
  const over_limit = limit === undefined ? undefined : job.tokens > limit;
  return {
    model: job.name,
    count: job.tokens,
    exact: exact && !over_limit,
    counts: request.texts && counts,
    over_limit,
  };
}

function encodeChat(request: EncodeRequest, job: Job): Encoded {
  const ids = bounded.encodeMessages(job, chatOf(request), { specialTokens: request.special_tokens });
  return { ids, pieces: request.pieces ? bounded.pieces(job, ids) : undefined };
}

function encodeText(text: string, request: EncodeRequest, job: Job): Encoded {
  if (!request.offsets && !request.pieces) return { ids: bounded.encode(job, text, textOptions(request)) };
  const tokens = bounded.tokenize(job, text, textOptions(request));
  const cuts = request.pieces ? gaplessBoundaries(tokens, text.length) : undefined;
  return {
    ids: tokens.ids,
    offsets: request.offsets ? lazily(tokens.starts, (start, i) => [start, tokens.ends[i]]) : undefined,
    pieces: cuts && lazily(tokens.ids, (_, i) => text.slice(cuts[i], cuts[i + 1])),
  };
}

/** For a batch, each field of the reply has one entry for each text. */
function columns(rows: Encoded[], request: EncodeRequest): { [Field in keyof Encoded]: Encoded[Field][] } {
  return {
    ids: rows.map((row) => row.ids),
    offsets: request.offsets ? rows.map((row) => row.offsets) : undefined,
    pieces: request.pieces ? rows.map((row) => row.pieces) : undefined,
  };
}
