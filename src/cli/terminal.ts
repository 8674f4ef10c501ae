import { once } from "node:events";
import { escapeControls, printable } from "../core/text/controls.js";

export { printable };

/** Someone else's text, on one line. */
export const inline = (text: string): string => escapeControls(text.replace(/\s*[\r\n\t]\s*/g, " "));

export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

export const print = (...lines: string[]): Promise<void> => write(`${printable(lines.join("\n"))}\n`);

export const printJson = (value: unknown): Promise<void> => write(`${escapeControls(JSON.stringify(value))}\n`);

export function warn(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}
