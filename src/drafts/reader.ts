import type { IncidentReport } from "../api/incidents.js";
import type { ReviewItem } from "../api/review.js";
import type { InScope, TrustList } from "../api/trust.js";

/** All that a drafting role may ask of a store. A `Custody` satisfies it. */
export interface DraftReader {
  readonly review: { show(id: string): Promise<ReviewItem> };
  readonly trust: { list(filter?: InScope): Promise<TrustList> };
  readonly incidents: { show(id: string, options?: { limit?: number }): Promise<IncidentReport> };
}

/** Gives a role the three reads and never the caller's handle, so that no method that writes is within its reach. */
export function readingOnly<Request, Result>(
  role: (reader: DraftReader, request: Request) => Promise<Result>,
): (custody: DraftReader, request: Request) => Promise<Result> {
  return (custody, request) =>
    role(
      {
        review: { show: (id) => custody.review.show(id) },
        trust: { list: (filter) => custody.trust.list(filter) },
        incidents: { show: (id, options) => custody.incidents.show(id, options) },
      },
      request,
    );
}
