import { join } from "node:path";
import { load } from "../../src/runtime/mod.ts";
import { testBudgets } from "../support/budget_properties.ts";
import { readFolder, testArtifact } from "../support/models.ts";

const TOKENIZERS = join(import.meta.dirname!, "../../../shared/tokenizers");

for (
  const name of ["bert-base-uncased", "t5-small", "xlnet-base-cased", "clip", "roberta-base", "gpt-neox", "phi-3-mini"]
) {
  testBudgets(name, async () => await load(await testArtifact(`budgets-${name}`, readFolder(join(TOKENIZERS, name)))));
}
