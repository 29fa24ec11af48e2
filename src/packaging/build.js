/**
 * Fills dist/ with the source as JavaScript, its types and the built-in models.
 *
 * npm runs this before it packs, and when it installs from git. That may be on Node 20, so it is plain JavaScript.
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const at = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

rmSync(at("dist"), { recursive: true, force: true });
// Programs read the tarball's name from the stdout of `npm pack`, so tsc reports on stderr.
const tsc = [at("node_modules/typescript/bin/tsc"), "--project", at("src/packaging/tsconfig.build.json")];
execFileSync(process.execPath, tsc, { stdio: ["ignore", 2, 2] });

const { compileRecipe } = await import("../../dist/models/build.js");
const { readCatalog } = await import("../../dist/models/catalog.js");
const { packagedPath } = await import("../../dist/models/folders.js");
for (const recipe of readCatalog().filter(({ builtIn }) => builtIn)) {
  const path = packagedPath(recipe.name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, await compileRecipe(recipe, undefined, { onProgress: console.error }));
}
