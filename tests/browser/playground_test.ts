/** The playground in headless Chromium, served by the Worker. With SCREENSHOTS set to a folder, pictures go there. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { artifactFor } from "../../src/models/artifacts.ts";
import { chats, TEXT, tiktoken } from "../server/suite/references.ts";
import { launchChromium } from "../support/chromium.ts";
import { folderWith, output } from "../support/cli.ts";
import { eventually, largeArtifact, startWorker } from "../support/worker.ts";

Deno.test("the playground", async (t) => {
  const models = [await largeArtifact("qwen3"), await largeArtifact("llama3_1"), await artifactFor("o200k_base")];
  await using worker = await startWorker({ models, env: { EDGETOK_API_KEYS: "the-key" } });
  await using browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1100, height: 640 } });

  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content.Security|Trusted/i.test(message.text()) && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(worker.url) || problems.push(request.url()));

  const card = (model: string) => page.locator(".result", { has: page.getByRole("heading", { name: model }) });
  const shows = (model: string, ids: number[]) =>
    eventually(async () =>
      assert.deepEqual(
        await card(model).locator(".tokens span").evaluateAll((spans) => spans.map(({ title }) => +title)),
        ids,
      )
    );
  const shoot = (name: string) =>
    process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
  const text = page.getByRole("textbox", { name: "Text" });

  await t.step("comes with a strict policy, and asks for a key", async () => {
    const policy = (await page.goto(worker.url))!.headers()["content-security-policy"];
    assert.match(policy, /default-src 'none'/);
    assert.doesNotMatch(policy, /unsafe|https?:|\*/);
    await page.getByRole("alert").getByText("Enter a valid API key").waitFor();
    await page.getByLabel("API key").fill("the-key");
    await card("qwen3").waitFor();
    assert.deepEqual(await page.locator(".result h2").allTextContents(), ["o200k_base", "qwen3", "llama3_1"]);
    const sample = "Tokenizers don't agree on 1,234,567, on naïve cafés, or on привет.\nfor (let i = 0; i < n; i++) {}";
    await text.fill(sample);
    await shows("o200k_base", tiktoken(sample));
    await shoot("light");
  });

  await t.step("shows what is typed as tokens, with their ids and count", async () => {
    await text.fill(TEXT);
    await shows("o200k_base", tiktoken(TEXT));
    assert.equal(await card("o200k_base").locator("output").textContent(), `${tiktoken(TEXT).length} tokens`);
    assert.equal(await card("qwen3").locator(".tokens").textContent(), TEXT.replace("\n", "↵"));
  });

  await t.step("keeps pasted markup as text, and a shell's syntax as text in a curl line that works", async () => {
    const pasted = `<img src=x onerror="document.title='run'"></span><b>$(touch made) \`touch made\` ' \\ !! $&`;
    await text.fill(pasted);
    await shows("o200k_base", tiktoken(pasted));
    assert.equal(await card("o200k_base").locator(".tokens").textContent(), pasted);
    assert.equal(await page.locator("img, b").count(), 0);

    const [line] = (await page.locator("#curl").textContent())!.split("\n");
    assert.doesNotMatch(line, /the-key/);
    using folder = folderWith();
    const reply = await output(["sh", "-c", line], {
      cwd: folder.path,
      env: { EDGETOK_KEY: "the-key", no_proxy: "127.0.0.1" },
    });
    assert.deepEqual(JSON.parse(reply).ids, tiktoken(pasted));
    assert.ok(!existsSync(join(folder.path, "made")));
  });

  await t.step("shows only the first tokens of a long text, and counts them all", async () => {
    await text.fill(" about".repeat(20_000));
    await card("o200k_base").getByText("20,000 tokens").waitFor();
    assert.equal(await card("o200k_base").locator("span").count(), 2000);
    await text.fill(TEXT);
  });

  await t.step("lays out a chat, by keyboard alone", async () => {
    await page.getByRole("radio", { name: "Text" }).focus();
    for (const key of ["ArrowRight", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    // That removed the system message, and moved on to the button that adds one.
    for (const key of ["Shift+Tab", "Shift+Tab", "ControlOrMeta+a"]) await page.keyboard.press(key);
    const { request, ids } = chats("qwen3")["one message"];
    await page.keyboard.type(request.messages[0].content);
    await shows("qwen3", ids);
    assert.match((await card("o200k_base").locator("output").textContent())!, /^about \d+ tokens$/);
  });

  await t.step("follows the dark scheme", async () => {
    const brightness = () =>
      page.evaluate(() => +getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)![0]);
    assert.ok(await brightness() > 200);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.ok(await brightness() < 50);
    await shoot("dark");
  });

  await t.step("fits a phone, and drops a model that is unticked", async () => {
    await page.setViewportSize({ width: 320, height: 640 });
    await page.getByLabel("llama3_1").uncheck();
    await card("llama3_1").waitFor({ state: "detached" });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    await shoot("phone");
  });

  await t.step("loads nothing from elsewhere, and breaks no rule of its policy", () => assert.deepEqual(problems, []));
});
