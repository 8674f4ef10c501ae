import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { hasCode, messageOf } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { forgetUnanswered } from "../api.js";
import { useTask } from "../load.js";
import type { Params } from "../route.js";
import { type Change, useSession } from "../session.js";
import { Field, Form } from "./form.js";
import { Button } from "./parts.js";
import { Notice, Warnings } from "./states.js";

interface DialogProps {
  title: string;
  busy?: boolean;
  onClose(): void;
  children?: ComponentChildren;
}

/** The browser's own modal, which keeps the focus inside and closes on Escape. */
export function Dialog({ title, busy, onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    // Its subject is on the page that Back leaves.
    addEventListener("hashchange", onClose);
    return () => {
      removeEventListener("hashchange", onClose);
      queueMicrotask(() => opener?.focus());
    };
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} aria-busy={busy} onClose={onClose}>
      <div class="stack">
        <h2 id={heading}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

/** Every change that the console makes passes through here, with a reason for the ledger. */
export function ChangeDialog({ change, onClose }: { change: Change; onClose(): void }): JSX.Element {
  const { changed, lastReasons } = useSession();
  const task = useTask();
  const [warned, setWarned] = useState<string[]>([]);
  const warningList = useRef<HTMLDivElement>(null);
  const isOpen = useRef(true);
  useLayoutEffect(() => {
    forgetUnanswered();
    return () => {
      isOpen.current = false;
    };
  }, []);
  useLayoutEffect(() => {
    if (warned.length > 0) warningList.current?.scrollIntoView({ block: "nearest" });
  }, [warned]);
  const submit = ({ reason = "", ...values }: Params): void =>
    task.run(async () => {
      try {
        const warnings = (await change.warnings?.(reason, values)) ?? [];
        setWarned(warnings);
        if (warnings.some((warning) => !warned.includes(warning))) return;
        const message = await change.make(reason, values);
        if (change.kind) lastReasons.set(change.kind, reason);
        changed(message);
        if (isOpen.current) onClose();
      } catch (error) {
        if (!isOpen.current) changed(`${change.title} ${messageOf(error)}`);
        // The page behind the dialog shows what the change was made on, which is out of date.
        else if (hasCode(error, "conflict")) changed();
        throw error;
      }
    });
  return (
    <Dialog title={change.title} busy={task.busy} onClose={onClose}>
      <Form onSubmit={submit}>
        {change.body}
        {!change.asksNoReason && (
          <Field
            label="Reason, for the ledger"
            name="reason"
            defaultValue={change.reason ?? (change.kind && lastReasons.get(change.kind))}
            maxLength={LIMITS.reasonLength}
            required
          />
        )}
        <div ref={warningList} class="stack tight" aria-live="polite">
          <Warnings of={warned} />
        </div>
        <Notice tone="bad">{task.error}</Notice>
        <div class="row end">
          {task.busy && <span class="muted grow">Saving. Closing this does not stop it.</span>}
          <Button onClick={onClose}>{task.busy ? "Close" : "Cancel"}</Button>
          <Button kind={change.dangerous || warned.length > 0 ? "danger" : "primary"} disabled={task.busy}>
            {warned.length > 0 ? `${change.verb} anyway` : change.verb}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
