/** Text from a user's file, made fit for a message. */

/** Escapes the characters that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A value from a file, short enough for a message. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "an object";
  if (typeof value !== "string") return String(value);
  return printable(JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value));
}
