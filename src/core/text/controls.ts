/** Control characters, and the marks that reorder text. A terminal or a page would obey them. */
const CONTROLS = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

const escaped = (found: string): string => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const escapeControls = (text: string): string => text.replace(CONTROLS, escaped);

/** Text with its line breaks, and no other control. */
export const printable = (text: string): string =>
  text.replace(CONTROLS, (found) => (found === "\n" ? found : escaped(found)));
