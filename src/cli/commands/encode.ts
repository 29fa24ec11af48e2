import type { TextOptions, Tokenizer } from "../../runtime/mod.ts";
import { defineCommand, UsageError } from "../command.ts";
import { chat, json, model, textFlags } from "../flags.ts";
import { readText } from "../input.ts";
import { open } from "../open.ts";
import { writeAll, writeJson } from "../terminal.ts";

const IDS_PER_WRITE = 2 ** 14;

export default defineCommand({
  usage: "[-m MODEL] [OPTION...] [PATH]",
  details: "Reads stdin if there is no PATH, and prints the ids separated by spaces.",
  flags: {
    model,
    ...textFlags,
    chat,
    json,
    offsets: { type: "boolean", help: "Print JSON that also has each token's span, in UTF-16 units" },
  },
  maxOperands: 1,
  async run({ model, chat, json, offsets, ...options }, [path]) {
    if (chat && offsets) throw new UsageError("--offsets cannot be used with --chat");
    const { tokenizer } = await open(model);
    if (offsets) {
      const { ids, starts, ends } = tokenizer.tokenize(await readText(path), options);
      const spans = Array.from(starts, (start, i) => [start, ends[i]]);
      return writeJson({ model, ids: Array.from(ids), count: ids.length, offsets: spans });
    }
    const ids = chat ? await encodeRequest(tokenizer, path, options) : tokenizer.encode(await readText(path), options);
    return json ? writeJson({ model, ids: Array.from(ids), count: ids.length }) : writeAll(spaced(ids));
  },
});

async function encodeRequest(tokenizer: Tokenizer, path: string, options: TextOptions): Promise<Uint32Array> {
  const [{ encodeChat }, { readChatRequest }] = [await import("../../chat/mod.ts"), await import("../chat_request.ts")];
  return encodeChat(tokenizer, await readChatRequest(path), options);
}

function* spaced(ids: Uint32Array): Generator<string> {
  for (let i = 0; i < ids.length; i += IDS_PER_WRITE) {
    yield (i ? " " : "") + ids.subarray(i, i + IDS_PER_WRITE).join(" ");
  }
  yield "\n";
}
