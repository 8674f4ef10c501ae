import { type BaseAgent, getFunctionCalls, isLlmAgent, type Session } from "@google/adk";
import type { Shown } from "../../agent/history.js";
import { shownInEvents } from "../formats/adk-events.js";

export function shownIn({ events }: Session, agent?: BaseAgent): Shown {
  // A copy, since parallel agents append while this waits its turn.
  return shownInEvents([...events], (name) => {
    const found = agent?.rootAgent.findAgent(name);
    return found && isLlmAgent(found);
  });
}

/** The ids of the calls that a session holds. */
export const callIdsIn = ({ events }: Session): Set<string | undefined> =>
  new Set(events.flatMap(getFunctionCalls).map(({ id }) => id));
