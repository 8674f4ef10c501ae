import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { CallName } from "../api/calls.js";
import type { Me } from "../api/http.js";
import type { Params } from "./route.js";

/** A change that waits for a person to give a reason and confirm. */
export interface Change {
  title: string;
  verb: string;
  dangerous?: boolean;
  /** What will happen, and any fields besides the reason. */
  body?: ComponentChildren;
  reason?: string;
  /** For what is done on a user's word, for which the ledger keeps no reason. */
  asksNoReason?: boolean;
  /** Changes of one kind offer the reason that this person last gave, so that a run of them takes few keys. */
  kind?: string;
  /** What the person must have read before the change is made with these values. */
  warnings?(reason: string, values: Params): Promise<string[]>;
  /** Makes the change, and says what it did. */
  make(reason: string, values: Params): Promise<string>;
}

export type Ability = CallName | `operations.${"resume" | "undo" | "undoIncident"}`;

export interface Session {
  me: Me;
  /** Only for what is offered. The server decides what is allowed. */
  may(ability: Ability): boolean;
  /** For a change that holds in this scope or, with none, in all. */
  mayIn(ability: Ability, scope: string | undefined): boolean;
  confirm(change: Change): void;
  /** Goes up with each change, so that everything on the page loads again. */
  revision: number;
  /** Loads the page's data again, and shows the message if there is one. */
  changed(message?: string): void;
  /** By the `kind` of change. */
  lastReasons: Map<string, string>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export const useSession = (): Session => useContext(SessionContext) as Session;
