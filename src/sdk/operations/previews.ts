import { PRIVATE } from "../../core/text/private.js";
import { PREVIEW_CHANGED } from "../../engine/actions/display.js";
import { Stop } from "./routine.js";

/** Stops an approved plan whose steps would not do what was shown. It has the previews as they read now. */
export class PreviewChanged extends Stop {
  readonly previews: string[];

  constructor(previews: string[]) {
    super([PREVIEW_CHANGED]);
    this.previews = previews;
  }
}

/** A stored preview has a mark in place of any private text, and anything may stand there. */
function readsAs(preview: string, stored: string): boolean {
  const [first = "", ...rest] = stored.split(PRIVATE);
  const last = rest.pop();
  if (last === undefined) return preview === stored;
  let at = first.length;
  for (const part of rest) {
    const found = preview.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return preview.startsWith(first) && preview.slice(at).endsWith(last);
}

export function stopIfChanged(previews: string[], approved: readonly string[]): void {
  if (!previews.every((preview, step) => readsAs(preview, approved[step] ?? ""))) throw new PreviewChanged(previews);
}
