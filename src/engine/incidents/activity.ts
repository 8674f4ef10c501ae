import type { Request } from "../../api/calls.js";
import type { Activity } from "../../api/incidents.js";
import { DAY, isoTime } from "../../core/time.js";
import { lastNode } from "../../store/queries/lineage.js";
import type { Session } from "../../store/session.js";
import { rootsAtAnyTime } from "../lineage/reach.js";
import { resolveSelector } from "./selection.js";

const MINUTE = 60_000;
const SPANS = [MINUTE, 10 * MINUTE, 60 * MINUTE, 360 * MINUTE, DAY, 7 * DAY, 30 * DAY];
const MOST_BUCKETS = 120;

export async function activity(session: Session, request: Request<"incidents.activity">): Promise<Activity> {
  const { reader } = session.store;
  const matches = await rootsAtAnyTime(reader, await resolveSelector(session, request, false), await lastNode(reader));
  const times = Float64Array.from(matches.flatMap(({ at }) => at ?? [])).sort();
  const undated = matches.length - times.length;
  const [first, last] = [times[0], times.at(-1)];
  if (first === undefined || last === undefined) return { buckets: [], undated };
  const span = SPANS.find((each) => (last - first) / each < MOST_BUCKETS) ?? 365 * DAY;
  const start = Math.floor(first / span) * span;
  const counts = new Array<number>(Math.floor((last - start) / span) + 1).fill(0);
  for (const time of times) (counts[Math.floor((time - start) / span)] as number)++;
  return {
    buckets: counts.map((events, i) => ({
      start: isoTime(start + i * span),
      end: isoTime(start + (i + 1) * span),
      events,
    })),
    undated,
  };
}
