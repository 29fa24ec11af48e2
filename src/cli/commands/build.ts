import { artifactFor, artifactPath, listModels, locate } from "../../models/artifacts.ts";
import { isUpToDate } from "../../models/cache.ts";
import { writeWhole } from "../../models/files.ts";
import { defineCommand, UsageError } from "../command.ts";
import { json } from "../flags.ts";
import { note, writeJson, writeTable } from "../terminal.ts";

export default defineCommand({
  usage: "[MODEL...] [--base SOURCE]... [--force] [-o FILE]",
  details: `With no MODEL, builds every listed model whose files are on this machine. Name a model to download its base.
Other commands build what they need by themselves.`,
  flags: {
    base: { type: "string", value: "SOURCE", multiple: true, help: "Take the model's base from here, and keep a copy" },
    force: { type: "boolean", help: "Build even what is up to date" },
    output: { type: "string", short: "o", value: "FILE", help: "Also write the artifact here" },
    json,
  },
  async run({ base, force, output, json }, operands) {
    if ((base.length > 0 || output) && operands.length !== 1) throw new UsageError("--base and -o need one MODEL");
    const results: { model: string; path: string; built: boolean }[] = [];
    for (const name of operands.length > 0 ? operands : availableModels()) {
      const model = await locate(name);
      const recipe = "recipe" in model ? model.recipe : undefined;
      if (base.length > 0 && !recipe?.base) throw new UsageError(`${model.name} is whole, and takes no --base`);
      const built = recipe !== undefined && (force || base.length > 0 || !isUpToDate(recipe));
      if (built) {
        const { build } = await import("../../models/build.ts");
        await build(recipe, { base: base.length > 0 ? base : undefined, onProgress: note });
      }
      if (output) await writeWhole(output, (await artifactFor(name)).bytes);
      results.push({ model: model.name, path: output ?? artifactPath(model), built });
    }
    if (json) return writeJson({ models: results });
    return writeTable(results.map(({ model, path, built }) => [model, built ? "built" : "up to date", path]));
  },
});

function availableModels(): string[] {
  const models = listModels();
  for (const { name, base } of models.filter(({ available }) => !available)) {
    const download = base === "local" ? "" : `"edgetok build ${name}" downloads ${base}, and `;
    note(`Skipped ${name}, whose base is not here: ${download}"edgetok build ${name} --base PATH" takes your copy`);
  }
  return models.filter(({ available }) => available).map(({ name }) => name);
}
