/** Where a server finds its models. */
import { CATALOG_KEY, type ModelEntry, parseCatalog } from "./catalog.ts";

/** A source of models. Only keys that `list` gave are ever read. */
export interface ModelStore {
  list(): Promise<readonly ModelEntry[]>;
  /** The artifact, or null if there is none under `key`. */
  read(key: string): Promise<Uint8Array | null>;
  /** Hears that what `read` gave is no longer needed. */
  release?(artifact: Uint8Array): void;
}

/** The part of a Workers KV binding that is used. */
export interface KvNamespace {
  get(key: string, options: { type: "text"; cacheTtl: number }): Promise<string | null>;
  get(key: string, options: { type: "arrayBuffer"; cacheTtl: number }): Promise<ArrayBuffer | null>;
}

/** The shortest that KV allows. */
const CATALOG_CACHE_SECONDS = 30;

/** An artifact never changes, but KV caches a miss for as long as a hit: this bounds the wait for a late one. */
const ARTIFACT_CACHE_SECONDS = 300;

/** The models that `edgetok publish` put in a namespace. */
export function kvStore(kv: KvNamespace): ModelStore {
  return {
    list: async () => parseCatalog(await kv.get(CATALOG_KEY, { type: "text", cacheTtl: CATALOG_CACHE_SECONDS })).models,
    async read(key) {
      const buffer = await kv.get(key, { type: "arrayBuffer", cacheTtl: ARTIFACT_CACHE_SECONDS });
      return buffer && new Uint8Array(buffer);
    },
    release: free,
  };
}

/** Frees an array's memory now, where the engine can. Its collector would let some 60 MB of artifacts pile up first. */
export function free({ buffer, length }: Uint8Array): void {
  if (buffer instanceof ArrayBuffer && buffer.byteLength === length) buffer.transfer?.(0);
}
