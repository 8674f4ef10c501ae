import type { Fields } from "../core/objects.js";
import type { Status } from "../core/vocabulary.js";
import { expectFields, isAbsent } from "./values.js";

/** How a record stood in the store of ours that exported it. */
export interface Provenance {
  id: string;
  /** When it was stored or said, even if it is undated. */
  at: number | undefined;
  /** The id of its fact's first witness. */
  fact: string;
  status: Status;
  scope: string;
  shared: boolean;
  basis: string[];
  /** It is recalled there only because the policy is not being enforced. */
  observed: boolean;
}

/** One record of another store's export, or of ours. Times are epoch milliseconds. */
export interface ExportedMemory {
  text: string;
  user?: string;
  /** It was learnt in one session, and so probably from one person. */
  ofSession?: boolean;
  /** Its last change. */
  at?: number;
  expires?: number;
  key?: string;
  standing?: boolean;
  metadata?: Fields;
  provenance?: Provenance;
}

export const metadataOf = ({ metadata }: Fields): Fields | undefined =>
  isAbsent(metadata) ? undefined : expectFields(metadata, '"metadata"');
