/** `deno task bench:worker [speed|memory]`: measures the Worker on Linux, and prints Markdown tables. */

import process from "node:process";
import { memory } from "./memory.ts";
import { speed } from "./speed.ts";

const parts = { speed, memory };
const [chosen] = process.argv.slice(2);
if (process.platform !== "linux" || (chosen && !Object.hasOwn(parts, chosen))) {
  console.error("Usage, on Linux: deno task bench:worker [speed|memory]");
  process.exit(2);
}
for (const [name, run] of Object.entries(parts)) if (!chosen || chosen === name) await run();
