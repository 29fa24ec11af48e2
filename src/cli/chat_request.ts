/** Reads the input of `--chat`. */
import type { ChatRequest } from "../chat/mod.ts";
import { inputError, readText, STDIN } from "./input.ts";

/** A request with the library's field names or the HTTP service's, or a bare list of messages. */
export async function readChatRequest(path = STDIN): Promise<ChatRequest> {
  const text = await readText(path);
  let request;
  try {
    request = JSON.parse(text);
  } catch (cause) {
    throw inputError(path, new Error(`--chat needs one request in JSON (${(cause as Error).message})`, { cause }));
  }
  if (Array.isArray(request)) return { messages: request };
  const fields = Object.entries(request ?? {}).map(([name, value]) => [camelCase(name), value]);
  return Object.fromEntries(fields); // The library checks its shape.
}

function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}
