import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { figure } from "../format.js";
import { Button } from "./parts.js";

const SHOWN = 1200;

interface QuoteProps {
  text: string;
  small?: boolean;
  /** The reader has already asked for all of it. */
  whole?: boolean;
  /** Where `text` may be only the start: the length of it all, and the way to get that. */
  rest?: { length: number; load(): void };
}

/** Someone else's text. A long one says how much is not yet shown, since that is where an instruction would hide. */
export function Quote({ text, small, whole, rest }: QuoteProps): JSX.Element {
  const [opened, open] = useState<string>();
  const isCut = text.length > SHOWN && opened !== text && !whole;
  return (
    <blockquote class={small ? "small" : undefined}>
      <p>{isCut ? `${text.slice(0, SHOWN)}…` : text}</p>
      {isCut && (
        <Button onClick={rest?.load ?? (() => open(text))}>
          Show {figure((rest ?? text).length - SHOWN)} more characters
        </Button>
      )}
    </blockquote>
  );
}
