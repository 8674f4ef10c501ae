export const LONGEST_TOOL_NAME = 64;

export const withToolCharacters = (name: string): string => name.replace(/[^\w-]/g, "_");

/**
 * A name that every provider takes for a tool. OpenAI and Anthropic allow only letters, digits, `_` and `-`, OpenAI
 * up to 64 of them, and Gemini wants a letter or `_` first.
 */
export const toolNameOf = (name: string): string =>
  withToolCharacters(name)
    .replace(/^[\d-]/, "_$&")
    .slice(0, LONGEST_TOOL_NAME);
