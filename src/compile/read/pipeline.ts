/** What the file with the vocabulary says, before the config is laid over it. */

import type { Description, Model } from "../description.ts";
import type { AddedTokens } from "./added_tokens.ts";

/** An id, or a token whose id is known only once the config's tokens are added. */
export type TokenReference = number | string;

export interface Pipeline
  extends Pick<Description, "file" | "normalizers" | "preTokenizers" | "trimSpans" | "decoders"> {
  model: Model;
  tokens: AddedTokens;
  before: TokenReference[];
  after: TokenReference[];
}
