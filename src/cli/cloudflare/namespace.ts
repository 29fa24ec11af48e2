/** The Worker's KV namespace, local or remote, as wrangler's commands reach it. */
import { Buffer } from "node:buffer";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Flag, UsageError } from "../command.ts";
import { type Project, projectFlags, wrangler } from "./wrangler.ts";

/** What is stored beside an artifact. */
export interface Metadata {
  /** In ISO 8601. */
  uploaded?: string;
}

/** A value to store. */
export interface Pair {
  key: string;
  value: Uint8Array;
  metadata?: Metadata;
}

/** What publishing needs of a namespace. Each call starts wrangler once or more, so they take many keys at a time. */
export interface Namespace {
  list(): Promise<{ name: string; metadata?: Metadata }[]>;
  getText(key: string): Promise<string>;
  put(pairs: Pair[]): Promise<void>;
  delete(keys: string[]): Promise<void>;
}

/** Which namespace is meant. */
export interface Target extends Project {
  remote?: boolean;
  local?: boolean;
  persistTo?: string;
}

/** The flags of a {@link Target}. */
export const targetFlags = {
  remote: { type: "boolean", help: "Use the deployed Worker's KV" },
  local: { type: "boolean", help: 'Use the KV of "edgetok dev" (the default)' },
  persistTo: { type: "string", value: "FOLDER", help: "Where the local KV is kept, if not in .wrangler/state" },
  ...projectFlags,
} as const satisfies Record<keyof Target, Flag>;

/** A bulk write must stay under 100 MB in base64. */
const BULK_BYTES = 48_000_000;

/** The namespace that the Worker has as VOCAB. */
export function openNamespace(target: Target): Namespace {
  const { remote, local, persistTo } = target;
  if (remote && (local || persistTo)) throw new UsageError("--remote cannot go with --local or --persist-to");
  const where = ["--binding=VOCAB", remote ? "--remote" : "--local", ...persistTo ? [`--persist-to=${persistTo}`] : []];
  const kv = (...args: string[]) => wrangler(["kv", ...args, ...where], target);

  async function bulk(command: string, items: unknown[], ...flags: string[]): Promise<void> {
    const folder = await mkdtemp(join(tmpdir(), "edgetok-"));
    try {
      await writeFile(join(folder, "bulk.json"), JSON.stringify(items));
      await kv("bulk", command, join(folder, "bulk.json"), ...flags);
    } finally {
      await rm(folder, { recursive: true });
    }
  }

  return {
    list: async () => JSON.parse(await kv("key", "list")),
    getText: (key) => kv("key", "get", key, "--text"),
    async put(pairs) {
      for (const batch of batches(pairs)) {
        await bulk(
          "put",
          batch.map((pair) => ({ ...pair, value: Buffer.from(pair.value).toString("base64"), base64: true })),
        );
      }
    },
    delete: (keys) => bulk("delete", keys, "--force"),
  };
}

function batches(pairs: Pair[]): Pair[][] {
  const result: Pair[][] = [];
  let bytes = Infinity;
  for (const pair of pairs) {
    if (bytes + pair.value.length > BULK_BYTES) {
      result.push([]);
      bytes = 0;
    }
    result.at(-1)!.push(pair);
    bytes += pair.value.length;
  }
  return result;
}
