/** /v1/decode. */
import * as v from "valibot";
import type { DecodeRequest } from "../api.ts";
import * as bounded from "./bounded.ts";
import * as fields from "./fields.ts";
import { defineRoute } from "./route.ts";

const decodeRequest = v.strictObject(
  {
    model: fields.model,
    ids: fields.ids,
    skip_special_tokens: fields.skipSpecialTokens,
    pieces: fields.optional(v.boolean(), "Also give the text that each id completes, as a streaming decoder would."),
  } satisfies fields.Entries<DecodeRequest>,
);

export const decode = defineRoute({
  path: "/v1/decode",
  summary: "Decode ids",
  native: true,
  takesIds: true,
  request: decodeRequest,
  reply: () => v.object({ model: v.string(), text: v.string(), pieces: v.optional(v.array(v.string())) }),
  run: ({ ids, skip_special_tokens, pieces }, job) => ({
    model: job.name,
    text: bounded.decode(job, ids, skip_special_tokens),
    pieces: pieces ? bounded.pieces(job, ids, skip_special_tokens) : undefined,
  }),
});
