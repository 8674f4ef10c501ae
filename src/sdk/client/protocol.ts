import { MIB } from "../../api/http.js";

// What the client and the server must say alike.

export const pathOf = (call: string): string => `/v1/${call.replaceAll(".", "/")}`;

export const tooLarge = (limit: number): string =>
  `The request is over ${limit / MIB} MiB. Split it into several calls.`;
