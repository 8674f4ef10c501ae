import { type DraftModel, type DraftReader, draftGrant, draftNotice, draftReview } from "../../drafts/index.js";
import type { Principal } from "../authenticator.js";
import { type Endpoint, type ServedHandlers, servedEndpoints } from "./endpoint.js";

const readerFor = ({ call }: Principal): DraftReader => ({
  review: { show: (id) => call("review.show", { id }) },
  trust: { list: (filter = {}) => call("trust.list", filter) },
  incidents: { show: (id, options) => call("incidents.show", { ...options, id }) },
});

export const draftEndpoints = (model: DraftModel | undefined): Endpoint[] =>
  servedEndpoints({
    "drafts.review": (principal, request) => draftReview(readerFor(principal), { ...request, model }),
    "drafts.grant": (principal, request) => draftGrant(readerFor(principal), { ...request, model, now: Date.now() }),
    "drafts.notice": (principal, request) => draftNotice(readerFor(principal), { ...request, model }),
  } satisfies ServedHandlers<"drafts">);
