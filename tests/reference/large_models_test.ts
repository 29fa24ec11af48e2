import { load } from "../../src/runtime/mod.ts";
import { assertAgreesOnRandomText } from "../support/differential.ts";
import { LARGE_MODELS, sourceFiles, testArtifact } from "../support/models.ts";
import { reference } from "../support/reference.ts";

for (const name of LARGE_MODELS) {
  Deno.test(`${name} gives the reference's ids, spans and text`, async () => {
    // The reference reads no config.
    const json = sourceFiles(name)["tokenizer.json"];
    const ours = await load(await testArtifact(`${name} alone`, { "tokenizer.json": json }));
    await assertAgreesOnRandomText({ ours, theirs: reference(json) });
  });
}
