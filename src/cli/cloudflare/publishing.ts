/**
 * Changes which models a namespace offers, in an order that is safe to interrupt: artifacts go in before the catalog
 * names them, and come out only long after it has stopped.
 *
 * @module
 */
import { createHash } from "node:crypto";
import { unknownModel } from "../../format/names.ts";
import type { Artifact } from "../../models/artifacts.ts";
import {
  ARTIFACT_PREFIX,
  type Catalog,
  CATALOG_KEY,
  type ModelEntry,
  parseCatalog,
} from "../../server/models/catalog.ts";
import type { Metadata, Namespace, Pair } from "./namespace.ts";

/** The most that a KV value holds. */
const MAX_VALUE_BYTES = 25 * 1024 * 1024;

/** What became of one model. */
export interface Published {
  model: string;
  artifact: string;
  bytes: number;
  status: "added" | "updated" | "unchanged";
}

/** Options of {@link publish}. */
export interface PublishOptions {
  /** Upload even what is there already, which mends a damaged value. */
  force?: boolean;
  /** Drop the aliases that a model was given before, rather than add to them. */
  replaceAliases?: boolean;
}

interface State {
  catalog: Catalog;
  /** The artifacts in the namespace, by key. */
  stored: Map<string, Metadata | undefined>;
}

/** Adds or updates models, and leaves the others as they are. */
export async function publish(
  kv: Namespace,
  artifacts: Artifact[],
  options: PublishOptions = {},
): Promise<Published[]> {
  for (const { name, bytes } of artifacts) {
    if (bytes.length <= MAX_VALUE_BYTES) continue;
    throw new Error(`Cannot publish ${name}: its artifact has ${bytes.length} bytes, and KV holds ${MAX_VALUE_BYTES}`);
  }
  const state = await readState(kv);
  const models = new Map(state.catalog.models.map((model) => [model.name, model]));
  const inUse = keysOf(state.catalog.models);
  const uploads = new Map<string, Pair>();

  const results = artifacts.map(({ name, aliases, bytes }): Published => {
    const key = ARTIFACT_PREFIX + createHash("sha256").update(bytes).digest("hex");
    // One that is stored but not in use is sent again, as a prune may be about to take it.
    if (options.force || !state.stored.has(key) || !inUse.has(key)) {
      uploads.set(key, { key, value: bytes, metadata: { uploaded: new Date().toISOString() } });
    }
    const old = models.get(name);
    const entry = {
      ...old,
      name,
      aliases: [...new Set([...options.replaceAliases ? [] : old?.aliases ?? [], ...aliases])],
      artifact: { key, bytes: bytes.length },
      previous: old?.artifact.key === key ? old.previous : old?.artifact,
    };
    models.set(name, entry);
    const same = !uploads.has(key) && JSON.stringify(entry) === JSON.stringify(old);
    return { model: name, artifact: key, bytes: bytes.length, status: !old ? "added" : same ? "unchanged" : "updated" };
  });

  checkNames([...models.values()]);
  await kv.put([...uploads.values()]);
  await writeCatalog(kv, state, [...models.values()]);
  return results;
}

/** Takes models out of the catalog. Their artifacts stay until a prune. */
export async function unpublish(kv: Namespace, names: string[]): Promise<void> {
  const state = await readState(kv);
  const published = state.catalog.models.map(({ name }) => name);
  const unknown = names.find((name) => !published.includes(name));
  if (unknown !== undefined) throw unknownModel(unknown, `the published ones are ${published.join(", ") || "none"}`);
  await writeCatalog(kv, state, state.catalog.models.filter(({ name }) => !names.includes(name)));
}

/**
 * Deletes the artifacts that no model uses. Those uploaded or retired less than `minAgeMs` ago are spared: a publish
 * may be about to name them, or an isolate may still be working from an older catalog.
 */
export async function prune(
  kv: Namespace,
  { minAgeMs, dryRun }: { minAgeMs: number; dryRun?: boolean },
): Promise<{ deleted: string[]; spared: string[] }> {
  const { catalog, stored } = await readState(kv);
  const inUse = keysOf(catalog.models);
  const isRecent = (time?: string) => time !== undefined && Date.now() - Date.parse(time) < minAgeMs;
  const unused = [...stored.keys()].filter((key) => !inUse.has(key));
  const spared = unused.filter((key) => isRecent(stored.get(key)?.uploaded) || isRecent(catalog.retired[key]));
  const deleted = unused.filter((key) => !spared.includes(key));
  if (deleted.length > 0 && !dryRun) await kv.delete(deleted);
  return { deleted, spared };
}

async function readState(kv: Namespace): Promise<State> {
  const keys = await kv.list();
  const artifacts = keys.filter(({ name }) => name.startsWith(ARTIFACT_PREFIX));
  return {
    catalog: parseCatalog(keys.some(({ name }) => name === CATALOG_KEY) ? await kv.getText(CATALOG_KEY) : null),
    stored: new Map(artifacts.map(({ name, metadata }) => [name, metadata])),
  };
}

async function writeCatalog(kv: Namespace, { catalog, stored }: State, models: ModelEntry[]): Promise<void> {
  if (JSON.stringify(models) === JSON.stringify(catalog.models)) return;
  const retired = { ...catalog.retired };
  for (const key of keysOf(catalog.models)) retired[key] = new Date().toISOString();
  const inUse = keysOf(models);
  for (const key of Object.keys(retired)) if (inUse.has(key) || !stored.has(key)) delete retired[key];
  await kv.put([{
    key: CATALOG_KEY,
    value: new TextEncoder().encode(JSON.stringify({ ...catalog, models, retired })),
  }]);
}

function keysOf(models: ModelEntry[]): Set<string> {
  return new Set(models.map(({ artifact }) => artifact.key));
}

/** A name that two models claim would get the wrong one's ids, in silence. */
function checkNames(models: ModelEntry[]): void {
  const owners = new Map<string, string>();
  for (const { name, aliases } of models) {
    if (!/^[^\s\p{C}*]+$/u.test(name)) {
      throw new Error(`Cannot publish ${JSON.stringify(name)}: a name has no spaces or "*"; choose one with --name`);
    }
    for (const claim of [name, ...aliases]) {
      const owner = owners.get(claim) ?? name;
      if (owner !== name) throw new Error(`Cannot publish: "${claim}" would mean both ${owner} and ${name}`);
      owners.set(claim, name);
    }
  }
}
