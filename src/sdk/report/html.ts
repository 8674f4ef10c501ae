import { printable } from "../../core/text/controls.js";

/** Markup that this code wrote. Anything else in a template is text. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | null | undefined | false | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  if (content === null || content === undefined || content === false) return "";
  return printable(String(content)).replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);
}

export const html = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(parts.map((part, i) => part + markupOf(values[i])).join(""));
