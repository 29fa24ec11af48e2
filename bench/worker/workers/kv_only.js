import { smallWorker } from "./small.js";

let artifact;

/** What the local KV costs, which runs on the Worker's own thread. */
export default smallWorker(async (text, env) => {
  artifact ??= await env.VOCAB.get(env.ARTIFACT, "arrayBuffer");
  return text.length;
});
