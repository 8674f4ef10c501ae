import { ACTION_HANDLERS } from "./actions/handlers.js";
import { withPlanSummary } from "./actions/list.js";
import { ALERT_HANDLERS } from "./alerts/handlers.js";
import { CHECKPOINT_HANDLERS } from "./checkpoints/handlers.js";
import { CONVERSATION_HANDLERS } from "./conversations/handlers.js";
import { ERASURE_HANDLERS } from "./erasure/handlers.js";
import { EXPLAIN_HANDLERS } from "./explain/handlers.js";
import type { Handlers } from "./handler.js";
import { INCIDENT_HANDLERS } from "./incidents/handlers.js";
import { LEARNING_HANDLERS } from "./learning/handlers.js";
import { MAINTENANCE_HANDLERS } from "./maintenance/handlers.js";
import { MEMORY_HANDLERS } from "./memories/handlers.js";
import { MIRROR_HANDLERS } from "./mirrors/handlers.js";
import { POLICY_HANDLERS } from "./policy/handlers.js";
import { REPORT_HANDLERS } from "./report/handlers.js";
import { REVIEW_HANDLERS } from "./review/handlers.js";
import { TOKEN_HANDLERS } from "./tokens/handlers.js";
import { USER_HANDLERS } from "./users/handlers.js";
import { VERIFY_HANDLERS } from "./verify/handlers.js";

/** The use case behind each call. It does not compile while one is missing. */
export const HANDLERS: Handlers = {
  ...ACTION_HANDLERS,
  ...ALERT_HANDLERS,
  ...CHECKPOINT_HANDLERS,
  ...CONVERSATION_HANDLERS,
  ...ERASURE_HANDLERS,
  ...EXPLAIN_HANDLERS,
  "memories.why": withPlanSummary(EXPLAIN_HANDLERS["memories.why"]),
  ...INCIDENT_HANDLERS,
  ...MAINTENANCE_HANDLERS,
  ...LEARNING_HANDLERS,
  ...MEMORY_HANDLERS,
  ...MIRROR_HANDLERS,
  ...POLICY_HANDLERS,
  ...REPORT_HANDLERS,
  ...REVIEW_HANDLERS,
  ...TOKEN_HANDLERS,
  ...USER_HANDLERS,
  ...VERIFY_HANDLERS,
};
