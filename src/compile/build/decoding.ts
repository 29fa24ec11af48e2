/**
 * What decoding needs: each id's spelling, and the steps that follow.
 *
 * The two common chains are worked into the spellings, so that decoding them is one join of bytes.
 *
 * @module
 */

import { spelledBytes } from "../../format/byte_alphabet.ts";
import type { DecodeStep, Metadata } from "../../format/metadata.ts";
import { ADDED, FALLBACK_BYTE, fallbackByte, SPECIAL, type Spelling, writeSpellings } from "../../format/spellings.ts";
import type { Decoder, Description } from "../description.ts";
import { Refusal, within } from "../refusal.ts";
import { buildDfa } from "../regex/dfa.ts";
import { toJavaScript } from "../regex/expression.ts";
import { parsePattern } from "../regex/parse.ts";
import type { MatchedToken } from "./added_tokens.ts";

export interface Decoding extends Pick<Metadata, "spellings" | "decodeSteps"> {
  section: Uint8Array;
}

const encoder = new TextEncoder();

function replace(text: string, content: string): DecodeStep & { step: "replace" } {
  if (!text) throw new Refusal("looks for the empty string");
  return { step: "replace", text, with: content };
}

const closeUp = (...texts: string[]): DecodeStep[] => texts.map((text) => replace(text, text.replaceAll(" ", "")));
const CLEANUP_START = closeUp(" .", " ?", " !", " ,", " ' ", " n't", " 'm");
const CLEANUP_END = closeUp(" 's", " 've", " 're");
const WORD_PIECE_CLEANUP = [...CLEANUP_START, replace(" do not", " don't"), ...CLEANUP_END];

function stepsOf(decoder: Decoder): DecodeStep[] {
  switch (decoder.type) {
    case "ByteLevel":
      return [{ step: "byteLevel" }];
    case "ByteFallback":
      return [{ step: "byteFallback" }];
    case "Fuse":
      return [{ step: "fuse" }];
    case "Replace": {
      const { pattern, content } = decoder;
      if ("String" in pattern && pattern.String) return [replace(pattern.String, content)];
      const expression = parsePattern(pattern);
      // The limits on patterns hold here too.
      buildDfa(expression);
      return [{ step: "regex", source: toJavaScript(expression), with: content }];
    }
    case "Strip":
      return [{ step: "strip", character: decoder.content, start: decoder.start, stop: decoder.stop }];
    case "Metaspace": {
      const spaces = replace(decoder.replacement, " ");
      return decoder.prepend_scheme === "never" ? [spaces] : [{ ...spaces, with: "", onlyFirst: true }, spaces];
    }
    case "WordPiece":
      return [{ step: "spaces", unlessPrefix: decoder.prefix }, ...decoder.cleanup ? WORD_PIECE_CLEANUP : []];
    case "BPEDecoder":
      return [{ step: "suffix", text: replace(decoder.suffix, "").text }];
    case "CTC": {
      const cleanup = decoder.cleanup ? [...WORD_PIECE_CLEANUP, replace(decoder.word_delimiter_token, " ")] : [];
      return [{ step: "dedupe" }, replace(decoder.pad_token, ""), ...cleanup, { step: "dropEmpty" }];
    }
  }
}

/** `modelTokens` is by id. */
export function buildDecoding(
  { file, decoders, cleanUpSpaces }: Description,
  modelTokens: (string | undefined)[],
  addedTokens: MatchedToken[],
): Decoding {
  const steps = decoders?.flatMap((decoder) => within(file, decoder.field, () => stepsOf(decoder))) ??
    [{ step: "spaces" }];
  if (cleanUpSpaces) steps.push({ step: "fuse" }, ...CLEANUP_START, ...CLEANUP_END);

  // As in the reference, an added token decodes to its normalized text, and it is that text which has to be special.
  const tokens = [...modelTokens];
  for (const { id, text } of addedTokens.toReversed()) tokens[id] = text;
  const addedIds = new Set(addedTokens.map(({ id }) => id));
  const special = new Set(addedTokens.filter(({ special }) => special).map(({ content }) => content));

  const { spell, ...form } = chooseForm(steps, tokens);
  const spellings = Array.from(tokens, (token, id) => {
    if (token === undefined) return undefined;
    const { bytes, flags } = spell(token);
    return { bytes, flags: flags | (special.has(token) ? SPECIAL : 0) | (addedIds.has(id) ? ADDED : 0) };
  });
  return { ...form, section: writeSpellings(spellings) };
}

const asText = (token: string): Spelling => ({ bytes: encoder.encode(token), flags: 0 });

function chooseForm(
  steps: DecodeStep[],
  tokens: (string | undefined)[],
): Omit<Decoding, "section"> & { spell(token: string): Spelling } {
  if (steps[0]?.step === "byteLevel") {
    const spell = (token: string): Spelling => ({
      bytes: Uint8Array.from(spelledBytes(token) ?? encoder.encode(token)),
      flags: 0,
    });
    return { spellings: "bytes", decodeSteps: steps.slice(1), spell };
  }
  const [first, second, third, ...rest] = steps;
  const isSentencePiece = first?.step === "replace" && !first.onlyFirst && second?.step === "byteFallback" &&
    third?.step === "fuse";
  // An empty token would end a run of bytes, and leave no trace in the join.
  if (!isSentencePiece || !first.with || tokens.includes("")) {
    return { spellings: "tokens", decodeSteps: steps, spell: asText };
  }
  const spell = (token: string): Spelling => {
    const text = token.split(first.text).join(first.with);
    const byte = fallbackByte(text);
    return byte === undefined ? asText(text) : { bytes: Uint8Array.of(byte), flags: FALLBACK_BYTE };
  };
  return { spellings: "fallback", decodeSteps: rest, spell };
}
