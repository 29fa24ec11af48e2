import { statSync } from "node:fs";
import { EdgetokError, type TextOptions, type Tokenizer } from "../../runtime/mod.ts";
import { defineCommand } from "../command.ts";
import { chat, json, model, textFlags } from "../flags.ts";
import { inputError, readParts, STDIN } from "../input.ts";
import { open } from "../open.ts";
import { formatBytes, note, progress, writeJson, writeTable } from "../terminal.ts";
import type { Found } from "../walk.ts";

/** Git's rule: a file is binary if it has a NUL this near its start. */
const BINARY_PROBE = 8000;

interface Column {
  /** As the user typed it. */
  model: string;
  tokenizer: Tokenizer;
  exact: boolean;
}

interface Tally {
  /** One count for each column. */
  files: { path: string; counts: number[] }[];
  skipped: { path: string; reason: string }[];
  failed: boolean;
}

/** The counts of one input, or undefined if it is binary. */
type Measure = (path: string) => Promise<number[] | undefined>;

export default defineCommand({
  usage: "[-m MODEL]... [OPTION...] [PATH...]",
  details: `Reads stdin if there is no PATH, or for "-". In a folder, what .gitignore names is left out, and links
and files that are not text are skipped with a note. Several -m compare models in one table.`,
  flags: {
    model: { ...model, multiple: true },
    limit: { type: "integer", help: "Exit with 1 if the total is over this" },
    ...textFlags,
    chat,
    json,
  },
  async run({ model: models, limit, chat, json, ...options }, operands) {
    const columns: Column[] = [];
    for (const model of models) columns.push({ model, tokenizer: (await open(model)).tokenizer, exact: true });
    const paths = operands.length > 0 ? operands : [STDIN];
    const tally = await measureAll(paths, (path) => (chat ? countRequest : countText)(path, columns, options));
    const totals = columns.map((_, i) => tally.files.reduce((sum, { counts }) => sum + counts[i], 0));
    const over = totals.map((total) => total > (limit ?? Infinity));

    if (json) {
      const reports = columns.map(({ model, exact }, i) => ({
        model,
        count: totals[i],
        exact: exact && !tally.failed,
        ...limit !== undefined && { over_limit: over[i] },
        files: tally.files.map(({ path, counts }) => ({ path, count: counts[i] })),
        skipped: tally.skipped,
      }));
      await writeJson(reports.length === 1 ? reports[0] : reports);
    } else if (tally.files.length > 0 || !tally.failed) {
      const rows = operands.length > 0 ? tally.files.map(({ path, counts }) => [...counts, path]) : [totals];
      if (rows.length !== 1) rows.push([...totals, "total"]);
      await writeTable(models.length > 1 ? [models, ...rows] : rows);
    }
    for (const [i, { model, exact }] of columns.entries()) {
      if (!exact) note(`The count for ${model} is an estimate: its chat format is unpublished.`);
      if (over[i]) note(`edgetok: ${totals[i]} tokens of ${model} are over the limit of ${limit}`);
    }
    return tally.failed || over.includes(true) ? 1 : 0;
  },
});

/** Like `wc`, carries on after an input that fails. */
async function measureAll(operands: string[], measure: Measure): Promise<Tally> {
  const tally: Tally = { files: [], skipped: [], failed: false };
  const skip = (path: string, reason: string): void => {
    tally.skipped.push({ path, reason });
    note(`Skipped ${JSON.stringify(path)}: ${reason}`);
  };
  for (const operand of operands) {
    const inFolder = isFolder(operand);
    const found: Iterable<Found> = inFolder ? (await import("../walk.ts")).walk(operand) : [{ path: operand }];
    for (const { path, special, error } of found) {
      try {
        if (error) throw inputError(path, error);
        const counts = special ? undefined : await measure(path);
        if (counts) tally.files.push({ path, counts });
        else skip(path, special ? "not a regular file" : "binary");
      } catch (error) {
        const { message, cause } = error as Error;
        if (inFolder && cause instanceof EdgetokError && cause.code === "invalid_utf8") {
          skip(path, "not UTF-8");
        } else {
          note(`edgetok: ${message}`);
          tally.failed = true;
        }
      }
    }
  }
  return tally;
}

function isFolder(path: string): boolean {
  try {
    return path !== STDIN && statSync(path).isDirectory();
  } catch {
    return false; // Reading it will say what is wrong.
  }
}

async function countText(path: string, columns: Column[], options: TextOptions): ReturnType<Measure> {
  const counters = columns.map(({ tokenizer }) => tokenizer.counter(options));
  let bytes = 0;
  try {
    for await (const part of readParts(path)) {
      if (path !== STDIN && bytes < BINARY_PROBE && part.subarray(0, BINARY_PROBE - bytes).includes(0)) return;
      for (const counter of counters) counter.push(part);
      bytes += part.length;
      progress(() => `${formatBytes(bytes)} of ${path === STDIN ? "stdin" : path}`);
    }
    return counters.map((counter) => counter.finish());
  } catch (cause) {
    throw inputError(path, cause);
  }
}

async function countRequest(path: string, columns: Column[], options: TextOptions): ReturnType<Measure> {
  const [{ countChat }, { readChatRequest }] = [await import("../../chat/mod.ts"), await import("../chat_request.ts")];
  const request = await readChatRequest(path);
  try {
    return columns.map((column) => {
      const { count, exact } = countChat(column.tokenizer, request, { ...options, model: column.model });
      column.exact = exact;
      return count;
    });
  } catch (cause) {
    throw inputError(path, cause);
  }
}
