import type { ComponentChildren, InputHTMLAttributes, JSX, TextareaHTMLAttributes } from "preact";
import { useState } from "preact/hooks";
import type { Params } from "../route.js";

interface FormProps {
  /** Gets the fields that are not blank. */
  onSubmit(values: Params): void;
  class?: string;
  children: ComponentChildren;
}

export function Form({ onSubmit, children, class: look = "stack" }: FormProps): JSX.Element {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const fields = [...new FormData(event.target as HTMLFormElement, event.submitter)];
    onSubmit(Object.fromEntries(fields.map(([name, value]) => [name, String(value).trim() || undefined])));
  };
  return (
    <form class={look} onSubmit={submit}>
      {children}
    </form>
  );
}

type FieldProps = { label: string; wide?: boolean } & InputHTMLAttributes<HTMLInputElement>;

export const Field = ({ label, wide, ...input }: FieldProps): JSX.Element => (
  <label class={wide ? "field wide" : "field"}>
    <span>{label}</span>
    <input autocomplete="off" spellcheck={false} {...input} />
  </label>
);

export const Lines = ({
  label,
  ...input
}: { label: string } & TextareaHTMLAttributes<HTMLTextAreaElement>): JSX.Element => (
  <label class="field">
    <span>{label}</span>
    <textarea rows={2} spellcheck={false} {...input} />
  </label>
);

export const Check = ({ label, ...input }: FieldProps): JSX.Element => (
  <label class="check" title={input.title as string | undefined}>
    <input type="checkbox" {...input} />
    {label}
  </label>
);

interface SelectProps {
  label: string;
  name: string;
  options: readonly string[];
  initial?: string;
}

export function Select({ label, name, options, initial }: SelectProps): JSX.Element {
  const [value, setValue] = useState(initial ?? options[0]);
  return (
    <label class="field">
      <span>{label}</span>
      <select name={name} value={value} onChange={(event) => setValue(event.currentTarget.value)}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

export const Suggestions = ({ id, of }: { id: string; of: string[] }): JSX.Element => (
  <datalist id={id}>
    {[...new Set(of)].slice(0, 500).map((value) => (
      <option key={value} value={value} />
    ))}
  </datalist>
);
