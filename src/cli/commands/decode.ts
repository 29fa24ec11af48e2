import { defineCommand, UsageError } from "../command.ts";
import { decodeFlags, json, model } from "../flags.ts";
import { inputError, readParts, STDIN } from "../input.ts";
import { open } from "../open.ts";
import { note, writeJson, writeText } from "../terminal.ts";

const SEPARATORS = /[\s,[\]]+/;
const LONGEST_ID = String(2 ** 32).length;

export default defineCommand({
  usage: "[-m MODEL] [OPTION...] [ID...]",
  details: `Reads stdin if there is no ID. Ids may be separated by spaces, line ends or commas, and stand in brackets.
Into a pipe or a file, the text is written exactly, with no line end added.`,
  flags: {
    model,
    ...decodeFlags,
    stream: { type: "boolean", help: "Print each character as soon as its ids have arrived" },
    json,
  },
  async run({ model, stream, json, ...options }, operands) {
    if (stream && json) throw new UsageError("--stream cannot be used with --json");
    const batches = operands.length > 0 ? [parseIds(operands.join(" ").split(SEPARATORS), UsageError)] : readIds();
    const { tokenizer } = await open(model);
    const decoder = tokenizer.decoder(options);
    const ids: number[] = [];
    let unknown: number | undefined;
    for await (const batch of batches) {
      unknown ??= batch.find((id) => tokenizer.tokenBytes(id) === undefined);
      if (stream) await writeText(batch.map((id) => decoder.push(id)).join(""), { last: false });
      else for (const id of batch) ids.push(id);
    }
    const text = stream ? decoder.flush() : tokenizer.decode(ids, options);
    await (json ? writeJson({ model, text }) : writeText(text));
    if (unknown !== undefined) note(`warning: ${model} has no token ${unknown}; unknown ids decode to nothing`);
  },
});

/** The ids of stdin, as they arrive. */
async function* readIds(): AsyncGenerator<number[]> {
  const decoder = new TextDecoder();
  let unfinished = "";
  try {
    for await (const part of readParts(STDIN)) {
      const words = (unfinished + decoder.decode(part, { stream: true })).split(SEPARATORS);
      unfinished = words[words.length - 1].length <= LONGEST_ID ? words.pop()! : "";
      yield parseIds(words, Error);
    }
    yield parseIds([unfinished + decoder.decode()], Error);
  } catch (cause) {
    throw inputError(STDIN, cause);
  }
}

function parseIds(words: string[], Failure: new (message: string) => Error): number[] {
  return words.filter(Boolean).map((word) => {
    if (/^\d+$/.test(word) && word.length <= LONGEST_ID && Number(word) < 2 ** 32) return Number(word);
    throw new Failure(`"${word.slice(0, 40)}" is not an id; ids are whole numbers from 0 to ${2 ** 32 - 1}`);
  });
}
