import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { chromium } from "playwright-core";

/** Starts the machine's own Chromium, headless. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM ??
    process.env.PATH!.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  assert.ok(executablePath, "Put chromium on the PATH, or its path in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-quic"] });
}
