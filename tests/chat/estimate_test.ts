import assert from "node:assert/strict";
import { get_encoding } from "tiktoken";
import { countChat, encodeChat } from "../../src/chat/mod.ts";
import { openModel } from "../../src/models/mod.ts";
import { user } from "./fixtures.ts";

const [gpt4o, gpt4] = [await openModel("gpt-4o"), await openModel("gpt-4")];
const reference = get_encoding("o200k_base");
const tokens = (...texts: string[]) => texts.reduce((sum, text) => sum + reference.encode_ordinary(text).length, 0);
const estimate = (request: object) => countChat(gpt4o, { messages: [], ...request }).count;
const tool = (parameters?: object) => ({
  type: "function",
  function: { name: "f", description: "Does it.", parameters },
});

// These two requests and their sizes, as OpenAI's API reported them, are from the cookbook's "How to count tokens".
Deno.test("the estimate gives the sizes that OpenAI published for messages", () => {
  const example = (name: string, content: string) => ({ role: "system", name: `example_${name}`, content });
  const messages = [
    {
      role: "system",
      content: "You are a helpful, pattern-following assistant that translates corporate jargon into plain English.",
    },
    example("user", "New synergies will help drive top-line growth."),
    example("assistant", "Things working well together will increase revenue."),
    example(
      "user",
      "Let's circle back when we have more bandwidth to touch base on opportunities for increased leverage.",
    ),
    example("assistant", "Let's talk later when we're less busy about how to do better."),
    user("This late pivot means we don't have time to boil the ocean for the client deliverable."),
  ];
  assert.deepEqual(countChat(gpt4o, { messages }), { count: 124, exact: false });
  assert.deepEqual(countChat(gpt4, { messages }), { count: 129, exact: false });
  assert.equal(countChat(gpt4, { messages }, { model: "gpt-3.5-turbo-0301" }).count, 127);
  for (let limit = 0; limit < 130; limit++) {
    assert.equal(countChat(gpt4o, { messages }, { limit }).count, Math.min(124, limit + 1));
  }
});

Deno.test("the estimate gives the sizes that OpenAI published for tools", () => {
  const properties = {
    location: { type: "string", description: "The city and state, e.g. San Francisco, CA" },
    unit: { type: "string", description: "The unit of temperature to return", enum: ["celsius", "fahrenheit"] },
  };
  const weather = {
    name: "get_current_weather",
    description: "Get the current weather in a given location",
    parameters: { type: "object", properties, required: ["location"] },
  };
  const messages = [
    { role: "system", content: "You are a helpful assistant that can answer to questions about the weather." },
    user("What's the weather like in San Francisco?"),
  ];
  for (const tools of [[{ type: "function", function: weather }], [{ type: "function", ...weather }]]) {
    assert.equal(countChat(gpt4o, { messages, tools }).count, 101);
    assert.equal(countChat(gpt4, { messages, tools }).count, 105);
  }
});

Deno.test("nested schemas are charged as the top level is", () => {
  const inner = { type: "object", description: "A box.", properties: { size: { enum: [1, "large"] } } };
  const parameters = { properties: { boxes: { type: ["array", "null"], items: inner } } };
  const fixed = 3 + 7 + (3 + 3) + (3 + 3) + (-3 + 3 + 3) + 12;
  const texts = tokens("f:Does it", "boxes:array | null:", "object:A box", "size::", "1", "large");
  assert.equal(estimate({ tools: [tool(parameters)] }), fixed + texts);
  assert.equal(estimate({ tools: [tool()] }), 3 + 7 + 12 + tokens("f:Does it"));
  assert.equal(estimate({ tools: [] }), 3);
});

Deno.test("no description goes uncounted, however a schema holds it", () => {
  const long = { type: "string", description: "word ".repeat(100) };
  const holders = [{ anyOf: [long] }, { additionalProperties: long }, { $defs: { a: long } }, { prefixItems: [long] }];
  for (const holder of holders) assert.ok(estimate({ tools: [tool({ properties: { a: holder } })] }) > 120);
});

Deno.test("content parts, tool calls and results are charged for their text", () => {
  const parts = [{ type: "text", text: "Where is " }, { type: "refusal", refusal: "No" }];
  assert.equal(estimate({ messages: [user(parts)] }), 3 + 3 + tokens("user", "Where is ", "No"));
  const call = { id: "call_1", type: "function", function: { name: "find", arguments: '{"code":"K9"}' } };
  const messages = [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: "call_1", content: "Oslo" },
  ];
  assert.equal(
    estimate({ messages }),
    3 + 3 + 3 + 3 + tokens("assistant", "find", '{"code":"K9"}', "tool", "call_1", "Oslo"),
  );
});

Deno.test("a special token in a message is estimated as text, unless it is to be refused", () => {
  const messages = [user("<|endoftext|>")];
  assert.equal(estimate({ messages }), 6 + tokens("user", "<|endoftext|>"));
  assert.throws(() => countChat(gpt4o, { messages }, { specialTokens: "reject" }), { code: "special_token" });
});

Deno.test("there is no estimate for an image, and there are no ids for an estimate", () => {
  assert.throws(() => estimate({ messages: [user([{ type: "image_url" }])] }), { code: "unsupported_content" });
  assert.throws(() => encodeChat(gpt4o, { messages: [user("a")] }), { code: "no_chat_template", message: /OpenAI/ });
});
