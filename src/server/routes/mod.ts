/** Every route that takes a request and gives JSON. */
import { chunk, truncate } from "./budget.ts";
import { anthropicCountTokens } from "./compat/anthropic.ts";
import { cohereDetokenize, cohereTokenize } from "./compat/cohere.ts";
import { detokenize, teiDecode, tokenize } from "./compat/inference.ts";
import { openAiInputTokens } from "./compat/openai.ts";
import { decode } from "./decode.ts";
import { count, encode } from "./encode.ts";
import type { Route } from "./route.ts";

export const ROUTES: Route[] = [
  count,
  encode,
  decode,
  truncate,
  chunk,
  tokenize,
  detokenize,
  teiDecode,
  cohereTokenize,
  cohereDetokenize,
  openAiInputTokens,
  anthropicCountTokens,
];
