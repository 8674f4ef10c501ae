import type { JSX } from "preact";
import type { MemoryRecord } from "../../api/memories.js";
import { within } from "../../core/scope.js";
import { moment } from "../format.js";
import { href } from "../route.js";
import { useSession } from "../session.js";
import { Badge } from "./parts.js";

/** What a status does not say. */
export const Marks = ({ evidence, standing, repeats }: MemoryRecord): JSX.Element => (
  <>
    {evidence && <Badge word="learnt" tone="info" />}
    {standing && <Badge word="standing" tone="info" />}
    {repeats && <Badge word="repeat" />}
  </>
);

export const expiryText = ({ status, expires }: MemoryRecord): string | undefined =>
  expires && `${status === "expired" ? "expired" : "expires"} ${moment(expires)}`;

/** The user's own words that a learnt fact rests on. */
export const Said = ({ quotes }: { quotes: string[] }): JSX.Element => (
  <ul class="said">
    {quotes.map((quote, i) => (
      <li key={i}>
        <q>{quote}</q>
      </li>
    ))}
  </ul>
);

/** Opens the person in the widest scope around this one that the token has, so that nothing of theirs is missed. */
export function PersonLink({ user, scope }: { user: string; scope: string }): JSX.Element {
  const { me, may } = useSession();
  const widest = me.scopes?.filter((each) => within(each, scope)).sort()[0] ?? scope.split("/")[0];
  return may("memories.list") ? <a href={href("people", { user, scope: widest })}>{user}</a> : <span>{user}</span>;
}
