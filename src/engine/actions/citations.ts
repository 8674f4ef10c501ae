import type { Citations } from "../../api/actions.js";
import type { Request } from "../../api/calls.js";
import { idNumber } from "../../core/ids.js";
import { fold } from "../../core/text/fold.js";
import { readStatuses } from "../../store/queries/damage.js";
import type { Session } from "../../store/session.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { vouchingSources } from "../conversations/shorten.js";
import { holdsValue } from "./whole-value.js";

export function checkCitations(session: Session, request: Request<"conversation.citations">): Promise<Citations> {
  const chat = conversationRef(session, request.conversation);
  return session.store.commit({
    conversations: chat.involved,
    async run(tx) {
      const context = tx.conversation(chat.digest)?.context;
      const results = context ? vouchingSources(tx, context).filter(({ kind }) => kind === "tool") : [];
      const cited = request.ids.flatMap((id) => idNumber(id, "mem") ?? []);
      const statuses = await readStatuses(tx, cited);
      const retrieved = (id: string): boolean => {
        const memory = idNumber(id, "mem");
        if (memory !== undefined && context?.recalledIds.has(memory))
          return statuses.get(memory) !== "revoked" && statuses.get(memory) !== "erased";
        return results.some(({ evidence }) => evidence && holdsValue(evidence, fold(id)));
      };
      const refused = [...new Set(request.ids)].filter((id) => !retrieved(id));
      const reason = `Never retrieved in this conversation, or since revoked: ${refused.join(", ")}. Cite only ids that a recall or a tool gave you.`;
      return { ok: refused.length === 0, refused, reason: refused.length === 0 ? null : reason };
    },
  });
}
