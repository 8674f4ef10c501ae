import type { IncidentReport } from "../api/incidents.js";
import type { InScope, ReviewItem, TrustList } from "../api/trust.js";

/** All that a drafting role may ask of a store. A `Custody` satisfies it. */
export interface DraftReader {
  readonly review: { show(id: string): Promise<ReviewItem> };
  readonly trust: { list(filter?: InScope): Promise<TrustList> };
  readonly incidents: { show(id: string, options?: { limit?: number }): Promise<IncidentReport> };
}
