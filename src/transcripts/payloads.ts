import { createHash } from "node:crypto";
import { type Fields, isObject } from "../core/objects.js";
import { checkDepth } from "./values.js";

const DATA_URL = /^data:[^,]{0,200};base64,/;
const PAYLOAD_FIELD = /^(?:data|base64|blob|image|content|result|file_?data|encrypted_?\w+)$/i;
const NOT_BASE64 = /[^\w+/=\r\n-]/;
/** Shorter than this, a run of base64 letters may as well be an id that someone will quote. */
const SHORTEST_PAYLOAD = 256;

export const digest = (payload: string | Uint8Array): string =>
  `sha256:${createHash("sha256").update(payload).digest("hex")}`;

function declaresMedia(holder: Fields): boolean {
  const media = holder.media_type ?? holder.mediaType ?? holder.mime_type ?? holder.mimeType ?? holder.format;
  return holder.type !== "text" && typeof media === "string";
}

function isPayload(text: string, field: string, holder: Fields): boolean {
  if (DATA_URL.test(text)) return true;
  if (!PAYLOAD_FIELD.test(field) || NOT_BASE64.test(text)) return false;
  return declaresMedia(holder) || (text.length >= SHORTEST_PAYLOAD && !/[\r\n]/.test(text));
}

/** A copy in which a digest stands for each binary or base64 payload. */
export function withoutPayloads(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return DATA_URL.test(value) ? digest(value) : value;
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) return digest(value);
  if (value instanceof ArrayBuffer) return digest(new Uint8Array(value));
  checkDepth(depth);
  if (!isObject(value)) return (value as unknown[]).map((item) => withoutPayloads(item, depth + 1));
  if (typeof value.toJSON === "function") return withoutPayloads(value.toJSON(), depth + 1);
  return Object.fromEntries(
    Object.entries(value).map(([field, child]) => [
      field,
      typeof child === "string" && isPayload(child, field, value) ? digest(child) : withoutPayloads(child, depth + 1),
    ]),
  );
}
