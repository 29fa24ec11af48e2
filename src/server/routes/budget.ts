/** /v1/truncate and /v1/chunk, which fit a text to a budget of tokens. */
import * as v from "valibot";
import type { ChunkRequest, TruncateRequest } from "../api.ts";
import { checkReplySize, lazily } from "../reply.ts";
import { textOptions } from "./encode.ts";
import * as fields from "./fields.ts";
import { amount, type Entries, optional } from "./fields.ts";
import { defineRoute, type Job } from "./route.ts";

const common = { model: fields.model, text: v.string(), max_tokens: amount, ...fields.textOptions };

const truncateRequest = v.strictObject(
  {
    ...common,
    keep: optional(v.picklist(["start", "end"]), "Which end of the text to keep. Default: start."),
  } satisfies Entries<TruncateRequest>,
);

const chunkRequest = v.strictObject(
  {
    ...common,
    overlap: optional(amount, "How many tokens of a chunk the next one repeats. Default: 0."),
  } satisfies Entries<ChunkRequest>,
);

export const truncate = defineRoute({
  path: "/v1/truncate",
  summary: "Cut a text down to a budget of tokens",
  native: true,
  request: truncateRequest,
  reply: () => v.object({ model: v.string(), text: v.string(), count: amount, truncated: v.boolean() }),
  run(request, job) {
    const { text, max_tokens, keep } = request;
    const kept = job.tokenizer.truncate(text, max_tokens, { ...textOptions(request), keep });
    job.tokens = kept.count;
    return { model: job.name, ...kept };
  },
});

export const chunk = defineRoute({
  path: "/v1/chunk",
  summary: "Cut a text into chunks that each fit a budget of tokens",
  native: true,
  request: chunkRequest,
  reply: () =>
    v.object({
      model: v.string(),
      chunks: v.array(v.object({ text: v.string(), start: amount, end: amount, count: amount })),
    }),
  run(request, job) {
    const { text, max_tokens: maxTokens, overlap } = request;
    const slices = job.tokenizer.chunk(text, { ...textOptions(request), maxTokens, overlap });
    checkRepetition(request, job);
    const chunks = lazily(slices, (chunk) => {
      job.tokens += chunk.count;
      return chunk;
    });
    return { model: job.name, chunks };
  },
});

/** Refuses at once an overlap that repeats the text too often. Finding that out chunk by chunk takes seconds. */
function checkRepetition(request: ChunkRequest, { tokenizer, limits }: Job): void {
  const { text, max_tokens, overlap = 0 } = request;
  const stride = max_tokens - overlap;
  if (text.length * max_tokens / stride <= limits.maxReplyBytes) return;
  const count = tokenizer.count(text, textOptions(request));
  const repeatedTokens = Math.max(0, count - max_tokens) / stride * overlap;
  checkReplySize(text.length * (1 + repeatedTokens / Math.max(count, 1)), limits.maxReplyBytes);
}
