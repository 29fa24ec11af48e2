import assert from "node:assert/strict";
import { LIMITS } from "../../src/compile/limits.ts";
import { downloadTokenizer } from "../../src/models/hub.ts";
import { COMMIT, serveHub, TOKEN } from "../support/hub.ts";

const files = { "tokenizer.json": '{"é": 1}', "tokenizer_config.json": "{}" };

/** Downloads from `endpoint`, which is always on loopback. */
async function download(endpoint: string, place: string, token = "", onProgress?: (message: string) => void) {
  const settings = { HF_ENDPOINT: endpoint, HF_TOKEN: token };
  const before = Object.keys(settings).map((name) => [name, Deno.env.get(name)] as const);
  for (const [name, value] of Object.entries(settings)) Deno.env.set(name, value);
  try {
    return await downloadTokenizer(place, { onProgress });
  } finally {
    for (const [name, value] of before) value === undefined ? Deno.env.delete(name) : Deno.env.set(name, value);
  }
}

/** The client leaves the body of its one-byte probe unread. */
function test(name: string, fn: () => Promise<void>) {
  Deno.test({ name, fn, sanitizeResources: false, sanitizeOps: false });
}

test("only the tokenizer's files are downloaded, all from the resolved commit", async () => {
  const wanted = { "additional_chat_templates/rag.jinja": "rag", ...files };
  const others = { "model.safetensors": "x", "tokenizer.model": "x", "config.json": "{}", "onnx/tokenizer.json": "{}" };
  await using hub = serveHub({ "org/model": { files: { ...others, ...wanted } } });
  const progress: string[] = [];
  const result = await download(`${hub.url}/`, "hf:org/model", "", (message) => progress.push(message));

  const texts = Object.entries(result.files).map(([name, bytes]) => [name, new TextDecoder().decode(bytes)]);
  assert.deepEqual(Object.fromEntries(texts), wanted);
  assert.deepEqual(result.source, { repository: "org/model", commit: COMMIT });
  const expected = Object.keys(wanted).map((name) => `/org/model/resolve/${COMMIT}/${name}`);
  assert.deepEqual([...new Set(hub.paths.slice(1))], expected);
  assert.equal(progress[1], 'Downloading "tokenizer.json" (1 kB) from org/model');
});

test("without a tokenizer.json the older files are downloaded, also from a repository with no owner", async () => {
  await using hub = serveHub({ gpt2: { files: { "vocab.json": "{}", "merges.txt": "a b", "README.md": "x" } } });
  assert.deepEqual(Object.keys((await download(hub.url, "hf:gpt2")).files), ["merges.txt", "vocab.json"]);
});

test("a revision may hold slashes, and a missing one is named as the cause", async () => {
  await using hub = serveHub({ "org/model": { files, revisions: ["refs/pr/1"] } });
  await download(hub.url, "hf:org/model@refs/pr/1");
  assert.equal(hub.paths[0], "/api/models/org/model/revision/refs%2Fpr%2F1");
  await assert.rejects(download(hub.url, "hf:org/model@v9"), { code: "hub_not_found", message: /no such branch/ });
});

test("HF_TOKEN opens gated and private repositories, and without it the message asks for it", async () => {
  await using hub = serveHub({ "org/gated": { files, access: "gated" }, "org/private": { files, access: "private" } });
  await assert.rejects(download(hub.url, "hf:org/gated"), {
    code: "hub_access_denied",
    message: /gated; accept its terms at http:.*\/org\/gated and set HF_TOKEN/,
  });
  await assert.rejects(download(hub.url, "hf:org/private"), {
    code: "hub_not_found",
    message: /private and needs HF_TOKEN/,
  });
  for (const place of ["hf:org/gated", "hf:org/private"]) {
    assert.deepEqual(Object.keys((await download(hub.url, place, `${TOKEN}\n`)).files), Object.keys(files));
  }
  await assert.rejects(download(hub.url, "hf:org/none", TOKEN), { code: "hub_not_found", message: /no such model/ });
});

test("a wrong HF_TOKEN is named as the cause and never shown", async () => {
  await using hub = serveHub({ "org/model": { files } });
  for (const token of ["hf_secret", "secret", "hf_secret\nline"]) {
    await assert.rejects(download(hub.url, "hf:org/model", token), {
      code: "hub_access_denied",
      message: /^(?!.*secret).*HF_TOKEN/s,
    });
  }
});

test("a file is followed to another host, and the token is not", async () => {
  const seen: (string | null)[] = [];
  await using storage = serveHub(
    { "org/model": { files } },
    (request) => void seen.push(request.headers.get("Authorization")),
  );
  await using hub = serveHub({ "org/model": { files } }, ({ url }) => {
    if (url.includes("/resolve/")) return Response.redirect(storage.url + new URL(url).pathname);
  });
  const result = await download(hub.url, "hf:org/model", TOKEN);
  assert.equal(new TextDecoder().decode(result.files["tokenizer.json"]), files["tokenizer.json"]);
  assert.deepEqual(new Set(seen), new Set([null]));
});

test("a hub that is offline, failing or no hub at all is unavailable", async () => {
  const isDownload = (request: Request) => request.url.includes("/resolve/") && !request.headers.has("Range");
  const faults: [(request: Request) => Response | undefined, RegExp][] = [
    [() => new Response("", { status: 503 }), /answered 503; try again/],
    [() => new Response("", { status: 429 }), /answered 429; try again/],
    [() => new Response("<html>Sign in to the Wi-Fi"), /did not give a hub's whole answer/],
    [() => Response.json({}), /did not give a hub's whole answer/],
    [(request) => isDownload(request) ? new Response("{") : undefined, /did not give a hub's whole answer/],
  ];
  let closed = "";
  for (const [fault, message] of faults) {
    await using hub = serveHub({ "org/model": { files } }, fault);
    await assert.rejects(download(hub.url, "hf:org/model"), { code: "hub_unavailable", message });
    closed = hub.url;
  }
  await assert.rejects(download(closed, "hf:org/model"), { code: "hub_unavailable", message: /cannot be reached/ });
});

test("a file over the limit is refused before it is downloaded", async () => {
  const headers = { "Content-Range": `bytes 0-0/${LIMITS.fileBytes + 1}`, ETag: '"tag"' };
  await using hub = serveHub({ "org/model": { files } }, ({ url }) => {
    if (url.includes("/resolve/")) return new Response("{", { status: 206, headers });
  });
  await assert.rejects(download(hub.url, "hf:org/model"), { code: "source_too_large" });
  assert.equal(hub.paths.length, 2);
});

test("a repository with no tokenizer says so", async () => {
  await using hub = serveHub({ "org/model": { files: { "model.gguf": "x" } } });
  await assert.rejects(download(hub.url, "hf:org/model"), { code: "missing_source", message: /no tokenizer files/ });
});

test("a malformed name is refused before any request", async () => {
  await using hub = serveHub({});
  for (const place of ["hf:", "hf:org/", "hf:a/b/c", "hf:../x", "hf:org/model@", "hf:org/model@..", "hf:org/model?x"]) {
    await assert.rejects(download(hub.url, place), { code: "invalid_source", message: /hf:org\/repo\[@revision\]/ });
  }
  assert.deepEqual(hub.paths, []);
});
