export const FORMATS = [
  "openai-chat",
  "openai-responses",
  "anthropic",
  "adk",
  "langchain",
  "ai-sdk",
  "otel",
  "bedrock",
  "pydantic-ai",
  "claude-code",
  "codex",
  "chatgpt",
  "claude-ai",
] as const;

export type Format = (typeof FORMATS)[number];

/** How to fix a file in a format that we do not read. */
export const USE_A_FORMAT =
  `The formats that can be read are ${FORMATS.join(", ")}. ` +
  'Convert any other to a list of messages such as {"role":"user","content":"Hi"}.';
