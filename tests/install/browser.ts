/** Opens the page of docs/install.md in Chromium: as it stands, and through a bundler. */

import { build } from "esbuild";
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { launchChromium } from "../support/chromium.ts";
import type { folderWith } from "../support/cli.ts";
import { example } from "./support.ts";

const TYPES = { ".html": "text/html", ".js": "text/javascript" };

export async function checkBrowser(project: ReturnType<typeof folderWith>): Promise<void> {
  const html = example("importmap");
  const [, contents] = /<script type="module">(.*?)<\/script>/s.exec(html)!;
  const outfile = join(project.path, "bundle.js");
  await build({ stdin: { contents, resolveDir: project.path }, bundle: true, format: "esm", outfile });
  project.write({
    "plain.html": html,
    "bundled.html": '<output></output><script type="module" src="bundle.js"></script>',
  });

  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const path = join(project.path, new URL(request.url).pathname);
    if (!existsSync(path)) return new Response(null, { status: 404 });
    return new Response(readFileSync(path), {
      headers: { "content-type": TYPES[extname(path)] ?? "application/octet-stream" },
    });
  });
  await using browser = await launchChromium();
  for (const name of ["plain.html", "bundled.html"]) {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.addr.port}/${name}`);
    assert.equal(await page.locator("output:not(:empty)").textContent(), "6", name);
  }
}
