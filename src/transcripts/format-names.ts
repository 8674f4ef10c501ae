export const FORMATS = [
  "openai-chat",
  "openai-responses",
  "anthropic",
  "adk",
  "langchain",
  "ai-sdk",
  "otel",
  "claude-code",
] as const;

export type Format = (typeof FORMATS)[number];
