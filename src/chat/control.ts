/** Which added tokens steer a chat, so that a message must not be able to type them. */

import { EdgetokError } from "../format/errors.ts";
import type { ChatInfo } from "../format/metadata.ts";
import type { EncodeOptions, Tokenizer } from "../runtime/mod.ts";
import { literalsOf } from "./jinja/syntax.ts";

/**
 * Roles that count as the template's own text. Some templates build their markers as `'<|' + role + '|>'`, and a
 * role is there to choose the turn. Any other role is untrusted, or "end" could close one.
 */
export const KNOWN_ROLES: readonly string[] = [
  "system",
  "developer",
  "user",
  "assistant",
  "tool",
  "function",
  "ipython",
  "observation",
];

const ANY_ROLE = new RegExp(KNOWN_ROLES.join("|"), "i");

/** A model's control tokens. */
export interface Controls {
  /** Those that are not special. */
  ids: number[];
  /** Those that the vocabulary also makes of ordinary text, as a Unigram's does, with their contents. */
  spellable: Map<number, string>;
}

const found = new WeakMap<ChatInfo, Controls>();

/** Works out a model's control tokens on first use. */
export function controlsOf(tokenizer: Tokenizer): Controls {
  if (!found.has(tokenizer.chat)) {
    const ids = findControlIds(tokenizer);
    found.set(tokenizer.chat, { ids, spellable: findSpellable(tokenizer, ids) });
  }
  return found.get(tokenizer.chat)!;
}

/** Throws if untrusted text became a control token without being matched as one. Few models need this second pass. */
export function refuseSpelled(tokenizer: Tokenizer, prompt: string, options: EncodeOptions): void {
  if (!options.untrusted) return;
  const { spellable } = controlsOf(tokenizer);
  if (spellable.size === 0) return;
  const { ranges } = options.untrusted;
  const { ids, starts, ends } = tokenizer.tokenize(prompt, options);
  let next = 0;
  for (const [i, id] of ids.entries()) {
    if (!spellable.has(id)) continue;
    // One of the template's tokens may have swallowed a message's spaces.
    const span = prompt.slice(starts[i], ends[i]);
    const [start, end] = [ends[i] - span.trimStart().length, starts[i] + span.trimEnd().length];
    while (next < ranges.length && ranges[next][1] <= start) next++;
    if (next === ranges.length || ranges[next][0] >= end) continue;
    throw new EdgetokError(
      "special_token",
      `The chat contains the control token ${
        JSON.stringify(spellable.get(id))
      }, which this model cannot keep as text; ` +
        "remove it",
    );
  }
}

function findSpellable(tokenizer: Tokenizer, controlIds: number[]): Map<number, string> {
  // Text is meant to become the unknown token.
  const unknown = tokenizer.chat.variables.unk_token;
  const controls = tokenizer.addedTokens
    .filter(({ id, content, special }) => (special || controlIds.includes(id)) && content !== unknown);
  const typed = controls.map(({ content }) => content).join("\n");
  const untrusted = { ranges: [[0, typed.length] as const], controlIds };
  const made = new Set(tokenizer.encode(typed, { addSpecialTokens: false, specialTokens: "text", untrusted }));
  return new Map(controls.filter(({ id }) => made.has(id)).map(({ id, content }) => [id, content]));
}

/** The ids of the added tokens that are not special, but that a template writes or the model's sources name. */
function findControlIds({ chat, addedTokens }: Tokenizer): number[] {
  const literals = Object.values(chat.templates).flatMap(literalsOf);
  const written = `\0${[...literals, ...Object.values(chat.variables).flat()].join("\0")}\0`;
  const isBuiltAroundRole = (content: string) => {
    const [before, after] = content.split(ANY_ROLE);
    return Boolean(before && after) && written.includes(`${before}\0`) && written.includes(`\0${after}`);
  };
  const isWritten = (content: string) =>
    content.trim() !== "" && (written.includes(content) || isBuiltAroundRole(content));
  return addedTokens
    .filter(({ content, special }) => !special && (chat.controlTokens.includes(content) || isWritten(content)))
    .map(({ id }) => id);
}
