import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { figure } from "../format.js";
import { Button } from "./parts.js";

const SHOWN = 1200;

/** Someone else's text. A long one says how much is not yet shown, since that is where an instruction would hide. */
export function Quote({ text, small }: { text: string; small?: boolean }): JSX.Element {
  const [opened, open] = useState<string>();
  const isCut = text.length > SHOWN && opened !== text;
  return (
    <blockquote class={small ? "small" : undefined}>
      <p>{isCut ? `${text.slice(0, SHOWN)}…` : text}</p>
      {isCut && <Button onClick={() => open(text)}>Show {figure(text.length - SHOWN)} more characters</Button>}
    </blockquote>
  );
}
