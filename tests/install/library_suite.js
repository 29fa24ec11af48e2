/**
 * One suite for every runtime. It imports the installed package, and returns what it saw for the test to compare
 * with the references, so it needs no assertions that some runtime might lack.
 */
import { load } from "edgetok";
import { countChat, encodeChat } from "edgetok/chat";

export async function observe(artifact, { texts, content }) {
  const tokenizer = await load(artifact);
  const cases = texts.map((text) => {
    const ids = tokenizer.encode(text);
    const bytes = new TextEncoder().encode(text);
    const counter = tokenizer.counter();
    for (let i = 0; i < bytes.length; i += 7) counter.push(bytes.subarray(i, i + 7));
    const into = new Uint32Array(ids.length);
    tokenizer.encodeInto(bytes, into);
    const decoder = tokenizer.decoder();
    const chunks = [...tokenizer.chunk(text, { maxTokens: 24 })];
    const cut = tokenizer.truncate(text, 24);
    return {
      ids: [ids, into, tokenizer.tokenize(text).ids].map((ids) => [...ids]),
      counts: [tokenizer.count(text), counter.finish()],
      decoded: [tokenizer.decode(ids), [...ids].map((id) => decoder.push(id)).join("") + decoder.flush()],
      chunked: chunks.map((chunk) => chunk.text).join(""),
      withinBudget: text.startsWith(cut.text) && [cut, ...chunks].every((part) => tokenizer.count(part.text) <= 24),
    };
  });
  const request = { messages: [{ role: "user", content }] };
  const hasTemplate = "default" in tokenizer.chat.templates;
  return { cases, chat: hasTemplate ? [...encodeChat(tokenizer, request)] : countChat(tokenizer, request).count };
}
