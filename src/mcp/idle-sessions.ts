import { digestOf } from "../agent/identity.js";
import { alone, type Binder, type Party } from "./conversation-binding.js";
import { StateFiles } from "./state-files.js";

const IDLE = 3_600_000;
/** How stale the time of the last call may be. Keeping it exact would add to every commit's wait for the disk. */
const SLACK = 1000;

/**
 * The conversation of a client that names none: it lasts until no call has come for `idle` milliseconds.
 * A new id for each process would let a crash shed the basis, and one id for ever would never be clean again.
 */
export function idleSessions(party: Party, idle = IDLE): Binder {
  const files = new StateFiles<string>(party, "sitting");
  const key = digestOf(party.agent ?? null);
  let underWay = 0;
  return () => {
    const [last, began] = [files.get(key), Date.now()];
    const goesOn = last && (underWay > 0 || began - last.written < idle + SLACK);
    // Worked out and not drawn, so that two processes which begin together agree.
    const id = goesOn ? last.value : `mcp-${new Date().toISOString().slice(0, 10)}-${digestOf([key, last ?? null])}`;
    if (!goesOn || began - last.written > SLACK) files.put(key, id);
    underWay++;
    return {
      ...alone(party, id),
      leave(): void {
        underWay--;
        if (Date.now() - began > SLACK) files.put(key, id);
      },
    };
  };
}
