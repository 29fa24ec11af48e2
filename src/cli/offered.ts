/** What `serve`, `dev`, `publish` and `deploy` share: the models that they offer, and where. */
import { type Artifact, artifactFor, listModels } from "../models/artifacts.ts";
import { load, type Tokenizer } from "../runtime/mod.ts";
import { type Flag, UsageError } from "./command.ts";
import { note } from "./terminal.ts";

/** What `--help` says of the operands. */
export const MODEL_OPERANDS = `A MODEL is a listed name, an artifact, a tokenizer's folder or hf:org/repo.
With none, it means every listed model whose files are on this machine.`;

/** Builds each model if need be, and makes sure that it loads before anybody depends on it. */
export async function offeredModels(operands: string[]): Promise<(Artifact & { operand: string })[]> {
  const available = () => listModels().filter(({ available }) => available).map(({ name }) => name);
  const models: (Artifact & { operand: string })[] = [];
  let reuse: Tokenizer | undefined;
  for (const operand of operands.length > 0 ? operands : available()) {
    const artifact = await artifactFor(operand, { onProgress: note });
    const twin = models.find(({ name }) => name === artifact.name);
    if (twin) throw new UsageError(`${twin.operand} and ${operand} would both be called ${artifact.name}`);
    reuse = await load(artifact.bytes, { reuse }).catch((cause: Error) => {
      throw new Error(`${operand}: ${cause.message}`, { cause });
    });
    models.push({ ...artifact, operand });
  }
  return models;
}

/** `--port N`. */
export const port = {
  type: "integer",
  short: "p",
  default: 8787,
  help: "The port to listen on; 0 picks a free one",
} as const satisfies Flag;

/** Refuses a port before any time is spent on building. */
export function checkPort(port: number): void {
  if (port > 65_535) throw new UsageError(`--port must be at most 65535, not ${port}`);
}
