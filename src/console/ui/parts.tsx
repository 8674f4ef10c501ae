import type { ComponentChildren, JSX } from "preact";
import { moment } from "../format.js";
import { href } from "../route.js";
import { useSession } from "../session.js";
import { Icon, type IconName } from "./icon.js";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

const TONES: Record<string, string> = {
  good: "live ALLOW active approved applied trusted verified",
  warn: "provisional suspended quarantined QUARANTINE pending observed untrusted needs_review changed unknown draft",
  bad: "revoked DENY standing withdrawn rejected refused failed",
  info: "preview ready",
};

export const toneOf = (word = ""): Tone =>
  (Object.keys(TONES).find((tone) => TONES[tone]?.split(" ").includes(word)) as Tone | undefined) ?? "plain";

export const Badge = ({ word, tone = toneOf(word) }: { word: string; tone?: Tone }): JSX.Element => (
  <span class={`badge ${tone}`}>{word.toLowerCase().replaceAll("_", " ")}</span>
);

export const Time = ({ at }: { at: string }): JSX.Element => (
  <time dateTime={at} title={at}>
    {moment(at)}
  </time>
);

/** The page that explains one of our ids. */
export const pageOf = (id: string): string =>
  id.startsWith("inc_") ? href("incidents", { incident: id }) : href("memories", { id });

/** It is a link only for a token that may open its page. */
export function IdLink({ id }: { id: string }): JSX.Element {
  const isClosed = !useSession().may(id.startsWith("inc_") ? "incidents.show" : "memories.why");
  return isClosed ? (
    <code>{id}</code>
  ) : (
    <a class="mono" href={pageOf(id)}>
      {id}
    </a>
  );
}

interface Section {
  title: ComponentChildren;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export const PageHead = ({ title, note, actions }: Section): JSX.Element => (
  <header class="page-head">
    <div>
      <h1>{title}</h1>
      <p class="muted">{note}</p>
    </div>
    <div class="row">{actions}</div>
  </header>
);

/** `flush` is for a table or a drawing that runs to the card's edges. */
export const Card = ({ title, note, actions, flush, children }: Section & { flush?: boolean }): JSX.Element => (
  <section class="card">
    <header>
      <h2>{title}</h2>
      <span class="muted grow">{note}</span>
      {actions && <div class="row">{actions}</div>}
    </header>
    <div class={flush ? "flush" : "body"}>{children}</div>
  </section>
);

interface ButtonProps {
  onClick?: () => void;
  kind?: "primary" | "danger" | "quiet";
  icon?: IconName;
  /** For a button that shows only its icon. */
  label?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

/** One with no `onClick` submits its form. */
export const Button = ({ onClick, kind, icon, label, disabled, children }: ButtonProps): JSX.Element => (
  <button
    type={onClick ? "button" : "submit"}
    class={`button ${kind ?? ""}`}
    aria-label={label}
    title={label}
    disabled={disabled}
    onClick={onClick}
  >
    {icon && <Icon name={icon} />}
    {children}
  </button>
);

interface StatProps {
  label: string;
  value: ComponentChildren;
  note: ComponentChildren;
  tone?: Tone;
}

export const Stat = ({ label, value, note, tone = "plain" }: StatProps): JSX.Element => (
  <div class={`stat ${tone}`}>
    <dt>{label}</dt>
    <dd class="value">{value}</dd>
    <dd class="muted">{note}</dd>
  </div>
);

/** A fact with no value is left out. */
export const Facts = ({ of }: { of: Record<string, ComponentChildren> }): JSX.Element => (
  <dl class="facts">
    {Object.entries(of)
      .filter(([, value]) => value)
      .map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

export const Legend = ({ of }: { of: Record<string, Tone> }): JSX.Element => (
  <ul class="legend">
    {Object.entries(of).map(([label, tone]) => (
      <li key={label} class={tone}>
        {label}
      </li>
    ))}
  </ul>
);

export const Meter = ({ share, tone }: { share: number; tone: Tone }): JSX.Element => (
  <span class={`meter ${tone}`}>
    <span style={{ width: `${share * 100}%` }} />
  </span>
);

interface ChoiceProps<Value> {
  label: string;
  options: [value: Value, text: string][];
  value: Value;
  onChange(value: Value): void;
}

export const Choice = <Value,>({ label, options, value, onChange }: ChoiceProps<Value>): JSX.Element => (
  <fieldset class="choice" aria-label={label}>
    {options.map(([each, text]) => (
      <button key={text} type="button" aria-pressed={each === value} onClick={() => onChange(each)}>
        {text}
      </button>
    ))}
  </fieldset>
);
