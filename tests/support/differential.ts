/** The seeded comparison that every real tokenizer goes through. */

import fc from "fast-check";
import { assertAgrees, assertDecodesAlike } from "./reference.ts";
import { anyIds, awkwardText, PROSE, seeded } from "./texts.ts";

export async function assertAgreesOnRandomText(pair, { spans = true } = {}) {
  const { ours } = pair;
  const text = awkwardText(ours.addedTokens.map(({ content }) => content));
  const ids = anyIds(ours.info.vocabularySize);
  for (const text of PROSE) await assertAgrees(pair, text, { spans });
  await fc.assert(fc.asyncProperty(text, (text) => assertAgrees(pair, text, { spans })), seeded(300));
  // Tokens in a row, with or without their spaces, make the long words in which merges compete.
  await fc.assert(
    fc.asyncProperty(ids, async (ids) => {
      await assertDecodesAlike(pair, ids);
      await assertAgrees(pair, ours.decode(ids));
      await assertAgrees(pair, ours.decode(ids).replaceAll(" ", ""));
    }),
    seeded(150),
  );
  // Long enough to cross the runtime's windows.
  await assertAgrees(pair, fc.sample(text, seeded(600)).join(""));
}
