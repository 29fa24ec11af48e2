/** The playground. What a user types or the service answers is only ever set as text, never as markup. */

const SAMPLE = "Tokenizers don't agree: 1,234,567 tokens, 東京の寿司, naïve café 🍣\nfor (let i = 0; i < n; i++) {}";
const MODELS_AT_FIRST = 3;
const MOST_TOKENS_SHOWN = 2000;
const TYPING_PAUSE_MS = 150;

/** Where the app is, which may be under a prefix. */
const base = location.origin + location.pathname.replace(/\/$/, "");
const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** Stops the calls for what is no longer on screen. */
let pending = new AbortController();

function restart() {
  pending.abort();
  pending = new AbortController();
  return pending.signal;
}

async function call(path, body, signal) {
  const key = byId("key").value.trim();
  const response = await fetch(base + path, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", ...key && { authorization: `Bearer ${key}` } },
    body: JSON.stringify(body),
    signal,
  });
  const reply = await response.json().catch(() => ({ error: { message: `The service answered ${response.status}` } }));
  if (reply.error) throw Object.assign(new Error(reply.error.message), { code: reply.error.code });
  return reply;
}

function chosenModels() {
  return [...byId("models").querySelectorAll(":checked")].map((box) => box.value);
}

async function loadModels() {
  const signal = restart();
  try {
    const reply = await call("/v1/models", undefined, signal);
    const names = reply.models.map(({ name }) => name).sort((a, b) => (b === reply.default) - (a === reply.default));
    const chosen = chosenModels().length > 0 ? chosenModels() : names.slice(0, MODELS_AT_FIRST);
    const labels = names.map((name) => {
      const label = element("label");
      label.append(element("input", { type: "checkbox", value: name, checked: chosen.includes(name) }), ` ${name}`);
      return label;
    });
    byId("models").replaceChildren(byId("models").firstElementChild, ...labels);
    showProblem(names.length > 0 ? "" : 'There are no models yet: run "edgetok publish".');
    await update();
  } catch (error) {
    if (!signal.aborted) showProblem(error.code === "unauthorized" ? "Enter a valid API key above." : error.message);
  }
}

function showProblem(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
}

function currentInput() {
  const messages = [...byId("messages").children].map((row) => ({
    role: row.querySelector("select").value,
    content: row.querySelector("textarea").value,
  }));
  return {
    ...byId("chat-mode").checked ? { messages } : { text: byId("text").value },
    ...byId("as-text").checked && { special_tokens: "text" },
  };
}

/** A model whose chat format is unpublished has no ids, only an estimate. */
async function resultFor(body, signal) {
  try {
    const counted = body.messages && await call("/v1/count", body, signal);
    if (counted && !counted.exact) return { ...counted, body, path: "/v1/count" };
    return { ...await call("/v1/encode", { ...body, pieces: true }, signal), body, path: "/v1/encode" };
  } catch (error) {
    return { error, body, path: "/v1/encode" };
  }
}

async function update() {
  if (byId("models").elements.length === 0) return;
  const signal = restart();
  const input = currentInput();
  const results = await Promise.all(chosenModels().map((model) => resultFor({ model, ...input }, signal)));
  if (signal.aborted) return;
  byId("results").replaceChildren(...results.map(resultCard));
  byId("curl").textContent = results.map(curlLine).join("\n");
  byId("copy").textContent = "Copy";
}

function resultCard({ body, error, count, ids, pieces }) {
  const card = fromTemplate("result");
  const [title, output, tokens, note] = card.querySelectorAll("h2, output, .tokens, .note");
  title.textContent = body.model;
  tokens.hidden = !ids;
  if (error) {
    note.textContent = error.message;
    note.classList.add("error");
    return card;
  }
  output.textContent = `${ids ? "" : "about "}${count.toLocaleString("en")} token${count === 1 ? "" : "s"}`;
  if (!ids) note.textContent = "An estimate: this model's chat format is not published.";
  else if (count > MOST_TOKENS_SHOWN) note.textContent = `The first ${MOST_TOKENS_SHOWN} are shown.`;
  for (const [i, id] of ids?.slice(0, MOST_TOKENS_SHOWN).entries() ?? []) {
    tokens.append(element("span", { textContent: pieces[i].replaceAll("\n", "↵"), title: id }));
    if (pieces[i].includes("\n")) tokens.append(element("br"));
  }
  return card;
}

/** The key stays out of the line, which people copy and share. */
function curlLine({ path, body }) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const key = byId("key").value.trim() ? ' -H "Authorization: Bearer $EDGETOK_KEY"' : "";
  return `curl ${quoted(base + path)}${key} -H 'Content-Type: application/json' -d ${quoted(JSON.stringify(body))}`;
}

function addMessage(role, content) {
  const row = fromTemplate("message");
  row.querySelector("select").value = role;
  row.querySelector("textarea").value = content;
  row.querySelector("button").addEventListener("click", () => {
    row.remove();
    byId("add-message").focus();
    update();
  });
  byId("messages").append(row);
  return row;
}

function afterPause(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, TYPING_PAUSE_MS);
  };
}

byId("api").href = `${base}/openapi.json`;
byId("text").value = SAMPLE;
addMessage("system", "Answer briefly.");
addMessage("user", "How many tokens is this chat?");

byId("key").addEventListener("input", afterPause(loadModels));
byId("main").addEventListener("input", afterPause(update));
byId("main").addEventListener("input", () => {
  byId("chat").hidden = !byId("chat-mode").checked;
  byId("text").hidden = byId("chat-mode").checked;
});
byId("add-message").addEventListener("click", () => {
  const last = byId("messages").lastElementChild?.querySelector("select").value;
  addMessage(last === "user" ? "assistant" : "user", "").querySelector("textarea").focus();
  update();
});
byId("copy").addEventListener("click", async () => {
  // Where the clipboard is not allowed, the selection is left for the user to copy.
  getSelection().selectAllChildren(byId("curl"));
  await navigator.clipboard?.writeText(byId("curl").textContent).then(
    () => byId("copy").textContent = "Copied",
    () => {},
  );
});

loadModels();
