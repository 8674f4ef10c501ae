import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { LIMITS } from "../../core/limits.js";
import { useTask } from "../load.js";
import type { Params } from "../route.js";
import { type Change, useSession } from "../session.js";
import { Field, Form } from "./form.js";
import { Button } from "./parts.js";
import { Notice } from "./states.js";

interface DialogProps {
  title: string;
  onClose(): void;
  children?: ComponentChildren;
}

/** The browser's own modal, which keeps the focus inside and closes on Escape. */
export function Dialog({ title, onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => queueMicrotask(() => opener?.focus());
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <div class="stack">
        <h2 id={heading}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

/** Every change that the console makes passes through here, with a reason for the ledger. */
export function ChangeDialog({ change, onClose }: { change: Change; onClose(): void }): JSX.Element {
  const { changed } = useSession();
  const task = useTask();
  const submit = ({ reason = "", ...values }: Params): void =>
    task.run(async () => {
      changed(await change.make(reason, values));
      onClose();
    });
  return (
    <Dialog title={change.title} onClose={onClose}>
      <Form onSubmit={submit}>
        {change.body}
        <Field
          label="Reason, for the ledger"
          name="reason"
          defaultValue={change.reason}
          maxLength={LIMITS.reasonLength}
          required
        />
        <Notice tone="bad">{task.error}</Notice>
        <div class="row end">
          <Button onClick={onClose}>Cancel</Button>
          <Button kind={change.dangerous ? "danger" : "primary"} disabled={task.busy}>
            {change.verb}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
