/** The names of a tokenizer's files. This imports nothing, so that listing a folder does not load the compiler. */

/** The folder, beside the config, whose `NAME.jinja` files are further chat templates. */
export const TEMPLATE_FOLDER = "additional_chat_templates";

const VOCABULARY = /^(tokenizer\.json|vocab\.json|merges\.txt|vocab\.txt|[^/]+\.(tiktoken|model))$/;
const SETTINGS = /^(tokenizer_config|special_tokens_map|added_tokens)\.json$/;
const NAMED_TEMPLATE = new RegExp(`^${TEMPLATE_FOLDER}/([^/]+)\\.jinja$`);

/** The name of the chat template that a file holds, if it holds one. */
export function templateName(name: string): string | undefined {
  return name === "chat_template.jinja" ? "default" : NAMED_TEMPLATE.exec(name)?.[1];
}

/** Whether the compiler reads a file of this name, which is relative to the model's folder. */
export function isSourceFile(name: string): boolean {
  return VOCABULARY.test(name) || SETTINGS.test(name) || templateName(name) !== undefined;
}

/** The source files among `names`, less the older forms of the vocabulary that a `tokenizer.json` replaces. */
export function neededFiles(names: string[]): string[] {
  const hasPipeline = names.includes("tokenizer.json");
  const isReplaced = (name: string): boolean => hasPipeline && name !== "tokenizer.json" && VOCABULARY.test(name);
  return names.filter((name) => isSourceFile(name) && !isReplaced(name)).sort();
}
