import { storable } from "./fold.js";
import { maskCredentials } from "./mask.js";
import { withoutPrivate } from "./private.js";

/** A caller's text in the form that is stored: fit for either database, with no credentials or private text. */
export const safeText = (text: string): string => maskCredentials(withoutPrivate(storable(text)));
