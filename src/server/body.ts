import { HTTP_LIMITS } from "../api/http.js";
import { CustodyError, messageOf } from "../core/errors.js";

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Runs before parsing, because building millions of nested values would stall every other client. */
function requireModest(json: Buffer): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      depth--;
    } else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (byte !== COMMA && ++depth > HTTP_LIMITS.nesting)
        throw new CustodyError(
          "limit-exceeded",
          `The body nests deeper than ${HTTP_LIMITS.nesting} levels. Flatten it.`,
        );
      if (++values > HTTP_LIMITS.jsonValues)
        throw new CustodyError(
          "limit-exceeded",
          `The body holds over ${HTTP_LIMITS.jsonValues} values. Split it into several calls.`,
        );
    }
  }
}

/** Not Fastify's parser, which refuses a `__proto__` key: in a tool's result that is data to be witnessed. */
export function parseBody(json: Buffer): unknown {
  if (json.length === 0) return undefined;
  requireModest(json);
  try {
    return JSON.parse(utf8.decode(json));
  } catch (error) {
    throw new CustodyError("invalid-input", `The body must be JSON in UTF-8: ${messageOf(error)}.`);
  }
}
