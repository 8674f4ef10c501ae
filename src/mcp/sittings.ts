import { digestOf } from "../integrations/shared/identity.js";
import { alone, type Party, type Seating } from "./seat.js";
import { Slips } from "./slips.js";

export const IDLE = 3_600_000;

/**
 * The conversation of a client that names none: it lasts until no call has come for `idle` milliseconds.
 * A new id for each process would let a crash shed the basis, and one id for ever would never be clean again.
 */
export function sittings(party: Party, idle = IDLE): Seating {
  const slips = new Slips<string>(party, "sitting");
  const key = digestOf(party.agent ?? null);
  let underWay = 0;
  return () => {
    const last = slips.get(key);
    const goesOn = last && (underWay > 0 || Date.now() - last.written < idle);
    // Worked out and not drawn, so that two processes which begin together agree.
    const id = goesOn ? last.value : `mcp-${new Date().toISOString().slice(0, 10)}-${digestOf([key, last ?? null])}`;
    if (goesOn) slips.renew(key, id);
    else slips.put(key, id);
    underWay++;
    return {
      ...alone(party, id),
      leave(): void {
        underWay--;
        slips.renew(key, id);
      },
    };
  };
}
