import { openNamespace, targetFlags } from "../cloudflare/namespace.ts";
import { unpublish } from "../cloudflare/publishing.ts";
import { defineCommand, UsageError } from "../command.ts";
import { json } from "../flags.ts";
import { writeJson, writeTable } from "../terminal.ts";

export default defineCommand({
  usage: "NAME... [--remote]",
  details: 'Their artifacts stay until "edgetok prune", so that requests under way can finish.',
  flags: { ...targetFlags, json },
  async run({ json, ...target }, names) {
    if (names.length === 0) throw new UsageError("Name the models to take out");
    await unpublish(openNamespace(target), names);
    return json ? writeJson({ removed: names }) : writeTable(names.map((name) => [name, "removed"]));
  },
});
