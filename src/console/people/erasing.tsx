import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { EraseInput, ErasureReceipt } from "../../api/incidents.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { memories } from "../format.js";
import { useLoad, usePages } from "../load.js";
import type { Change } from "../session.js";
import { opening } from "../ui/memory-table.js";
import { Badge } from "../ui/parts.js";
import { Loaded, Notice, Pager, Warnings } from "../ui/states.js";

const PAGE = 6;

function Texts({ ids }: { ids: string[] }): JSX.Element {
  const page = usePages(async (after = "0") => {
    const end = Number(after) + PAGE;
    const { items } = await call("memories.list", { ids: ids.toReversed().slice(Number(after), end), status: "any" });
    return { items, next: end < ids.length ? String(end) : null };
  }, ids);
  return (
    <>
      <Loaded from={page}>
        {({ items }) => (
          <ul class="items">
            {items.map((memory) => (
              <li key={memory.id}>
                <span>
                  <Badge word={memory.status} /> {opening(memory)}
                </span>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <Pager of={page} />
    </>
  );
}

interface EffectProps {
  ids: string[];
  /** With those outside the token's scopes, which have no id here. */
  count?: number;
  fate: string;
  open?: boolean;
}

function Effect({ ids, count = ids.length, fate, open = false }: EffectProps): JSX.Element | null {
  const [isOpen, setOpen] = useState(open);
  if (count === 0) return null;
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <strong>{memories(count)}</strong> {fate}
      </summary>
      {isOpen && ids.length > 0 && <Texts ids={ids} />}
      {count > ids.length && <p class="muted">Outside your scopes: {memories(count - ids.length)}.</p>}
    </details>
  );
}

function othersText({ events, plans, conversations }: ErasureReceipt["erased"]): string {
  const parts = [
    events > 0 && `the text of ${counted(events, "message or tool result", "messages and tool results")}`,
    plans > 0 && counted(plans, "plan"),
    conversations > 0 && `the names of ${counted(conversations, "conversation")}`,
  ];
  return new Intl.ListFormat("en").format(parts.filter((part) => part !== false));
}

const warningsOf = ({ outside, warnings }: ErasureReceipt): string[] => [
  ...outside.flatMap(({ mirror, kept }) => (kept > 0 ? `${mirror} may keep the text of ${memories(kept)}.` : [])),
  ...warnings,
];

function Effects({ receipt }: { receipt: ErasureReceipt }): JSX.Element {
  const others = othersText(receipt.erased);
  return (
    <>
      <input type="hidden" name="version" value={receipt.version} />
      <Effect ids={receipt.erasedIds ?? []} count={receipt.erased.memories} fate="will be destroyed." open />
      {others && <p>This also destroys {others}.</p>}
      <Effect ids={receipt.rewrittenIds} fate="will lose the erased words." />
      <Effect ids={receipt.heldIds} fate="with like words will be held for review." />
      <Effect ids={receipt.revokedIds} count={receipt.revoked} fate="of other people will be withdrawn for good." />
      <Effect ids={receipt.survivorIds} count={receipt.survivors} fate="derived from it will be kept." />
      <Warnings of={warningsOf(receipt)} />
    </>
  );
}

/** After a conflict it loads again, as all that is on the page does. */
function Preview({ target }: { target: EraseInput }): JSX.Element {
  const preview = useLoad(() => call("memories.erase", { ...target, preview: true }));
  return <Loaded from={preview}>{(receipt) => <Effects receipt={receipt} />}</Loaded>;
}

/** It carries the version of the preview on show, so it destroys what that lists, or nothing. */
export const erasing = (title: string, verb: string, target: EraseInput): Change => ({
  title,
  verb,
  dangerous: true,
  body: (
    <>
      <Preview target={target} />
      <Notice tone="warn">This cannot be undone. The reason stays in the ledger, so put nothing personal in it.</Notice>
    </>
  ),
  async make(reason, { version }) {
    if (version === undefined) throw new Error("Wait for the list of what will be destroyed, and read it first.");
    const receipt = await call("memories.erase", { ...target, version, reason });
    if (receipt.entry === null) return "Nothing was left to erase.";
    return [
      `Destroyed ${memories(receipt.erased.memories)}: ledger entry ${receipt.entry}.`,
      ...warningsOf(receipt),
    ].join(" ");
  },
});
