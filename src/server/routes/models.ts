/** /v1/models. */
import type { ModelsReply } from "../api.ts";
import type { Call, ModelCache } from "../models/cache.ts";

/** Lists the models without loading any. */
export async function listModels(models: ModelCache, call: Call): Promise<ModelsReply> {
  const entries = await models.list(call);
  return {
    default: call.defaultModel,
    models: entries.map(({ name, aliases, artifact: { key, bytes } }) => ({ name, aliases, artifact: key, bytes })),
  };
}
