import { once } from "node:events";

/** Control characters, and the marks that reorder text. A terminal would obey them. */
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

const escaped = (found: string): string => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Someone else's text, on one line. */
export const inline = (text: string): string => text.replace(/\s*[\r\n\t]\s*/g, " ").replace(UNSAFE, escaped);

/** Text with its line breaks, and nothing else that a terminal would act on. */
export const printable = (text: string): string =>
  text.replace(UNSAFE, (found) => (found === "\n" ? found : escaped(found)));

export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

export const print = (...lines: string[]): Promise<void> => write(`${printable(lines.join("\n"))}\n`);

export const printJson = (value: unknown): Promise<void> =>
  write(`${JSON.stringify(value).replace(UNSAFE, escaped)}\n`);

export function warn(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}
