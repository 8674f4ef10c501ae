import { storable } from "./fold.js";
import { maskCredentials } from "./mask.js";

/** A caller's text in the form that is stored: fit for either database, with credentials masked. */
export const safeText = (text: string): string => maskCredentials(storable(text));
