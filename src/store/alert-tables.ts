import { int, maybe, type RowOf, replacing, table, text } from "./columns.js";

/** What has been announced of each cause. Whether a cause stands is worked out anew at each look. */
export const alertState = table({
  name: "alert_state",
  columns: {
    id: text(),
    /** The cause in JSON: as it was first found for a jump, and otherwise as it was last announced. */
    cause: text(),
    /** When the cause was last found, to the hour, or null once it has ended. */
    seen: maybe(int()),
    /** 1 if its last event left it open. */
    announced: int(),
    /** When it was last announced as opened or updated. */
    announced_at: int(),
  },
  key: ["id"],
  merge: replacing("cause", "seen", "announced", "announced_at"),
});

/** The latest events, so that every process hears those that another has found. */
export const alertEvent = table({
  name: "alert_event",
  columns: { id: int(), at: int(), alert: text(), body: text() },
  key: ["id"],
});

export const webhook = table({
  name: "webhook",
  columns: {
    /** A keyed digest of its URL. */
    id: text(),
    added: int(),
    /** When a server last ran with it, to the hour. */
    seen: int(),
    dropped: int(),
    delivered: maybe(int()),
    failed: maybe(int()),
    failure: maybe(text()),
  },
  key: ["id"],
});

/** An event that a webhook has not taken yet. A server claims it by moving `due` on. */
export const delivery = table({
  name: "delivery",
  columns: { webhook: text(), event: int(), attempts: int(), due: int() },
  key: ["webhook", "event"],
});

export type AlertStateRow = RowOf<typeof alertState>;
export type WebhookRow = RowOf<typeof webhook>;
