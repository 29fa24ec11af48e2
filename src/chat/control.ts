/** Which added tokens steer a chat, so that a message must not be able to type them. */

import type { AddedTokenInfo, ChatInfo } from "../format/metadata.ts";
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

/** The ids of the added tokens that are not special, but that a template writes or the model's sources name. */
export function findControlIds(chat: ChatInfo, addedTokens: readonly AddedTokenInfo[]): number[] {
  const literals = Object.values(chat.templates).flatMap(literalsOf);
  const written = `\0${[...literals, ...Object.values(chat.variables).flat()].join("\0")}\0`;
  const builtAround = (content: string, role: string) => {
    const [before, after] = content.toLowerCase().includes(role) ? content.split(new RegExp(role, "i")) : [];
    return Boolean(before && after) && written.includes(`${before}\0`) && written.includes(`\0${after}`);
  };
  const isWritten = (content: string) =>
    content.trim() !== "" && (written.includes(content) || KNOWN_ROLES.some((role) => builtAround(content, role)));
  return addedTokens
    .filter(({ content, special }) => !special && (chat.controlTokens.includes(content) || isWritten(content)))
    .map(({ id }) => id);
}
