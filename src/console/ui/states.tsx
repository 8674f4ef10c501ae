import type { ComponentChildren, JSX } from "preact";
import type { Load, Pages } from "../load.js";
import { Button, type Tone } from "./parts.js";

export const Empty = ({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element => (
  <div class="empty">
    <strong>{title}</strong>
    <p class="muted">{children}</p>
  </div>
);

export const Notice = ({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element | null =>
  children ? (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      {children}
    </div>
  ) : null;

export const Warnings = ({ of }: { of: string[] }): JSX.Element => (
  <>
    {of.map((warning) => (
      <Notice key={warning} tone="warn">
        {warning}
      </Notice>
    ))}
  </>
);

export const Loading = (): JSX.Element => (
  <div class="loading" role="status" aria-label="Loading">
    <span />
    <span />
    <span />
  </div>
);

/** Shows a load's error, or that it is loading, or else its data. */
export function Loaded<Data>(props: { from: Load<Data>; children(data: Data): ComponentChildren }): JSX.Element {
  const { data, error, busy, retry } = props.from;
  if (error !== undefined) {
    return (
      <Notice tone="bad">
        <span class="grow">{error}</span>
        <Button onClick={retry}>Try again</Button>
      </Notice>
    );
  }
  if (data === undefined) return <Loading />;
  return (
    <div class="loaded" aria-busy={busy}>
      {props.children(data)}
    </div>
  );
}

export function Pager({ of }: { of: Pages<unknown> }): JSX.Element | null {
  const { newer, older } = of;
  if (!newer && !older) return null;
  return (
    <div class="pager">
      <span class="muted grow">Page {of.number}</span>
      <Button onClick={() => newer?.()} disabled={!newer}>
        Newer
      </Button>
      <Button onClick={() => older?.()} disabled={!older}>
        Older
      </Button>
    </div>
  );
}
