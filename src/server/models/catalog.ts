/**
 * What is stored in KV: each artifact under the hash of its content, and one small record that names them all.
 *
 * Publishers and Workers of different releases share these records. A later release may add fields; anything else
 * needs a new `version`.
 *
 * @module
 */
import type { Named } from "../../format/names.ts";

/** The key of the {@link Catalog}. */
export const CATALOG_KEY = "catalog";

/** What comes before the SHA-256, in hex, in an artifact's key. */
export const ARTIFACT_PREFIX = "artifact:";

/** Where an artifact is. Its size lets a server make room before reading it. */
export interface ArtifactRef {
  key: string;
  bytes: number;
}

/** A model that a server offers. */
export interface ModelEntry extends Named {
  artifact: ArtifactRef;
  /** The version before, which stands in while KV does not yet show `artifact`. */
  previous?: ArtifactRef;
}

/** The record that names the models. */
export interface Catalog {
  version: 1;
  models: ModelEntry[];
  /** When each artifact that may still be stored went out of use, by key, in ISO 8601. */
  retired: Record<string, string>;
}

/** Parses the stored record. A namespace that has none has no models. */
export function parseCatalog(json: string | null): Catalog {
  if (json === null) return { version: 1, models: [], retired: {} };
  const catalog = JSON.parse(json) as Partial<Catalog> | null;
  if (catalog?.version !== 1 || !Array.isArray(catalog.models)) {
    throw new Error(`the record "${CATALOG_KEY}" is not a catalog of version 1, the one that this release reads`);
  }
  return catalog as Catalog;
}
