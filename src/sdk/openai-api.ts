import * as z from "zod";
import { codeOf } from "../core/errors.js";
import { name } from "../core/fields.js";

export interface ApiOptions {
  /** The base of an OpenAI-compatible API, such as `http://localhost:11434/v1`. */
  url: string;
  model: string;
  /** Sent as a bearer token. */
  apiKey?: string;
}

export const apiOptions = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "must be the API's base URL, such as https://api.openai.com/v1", abort: true })
    .refine((url) => new URL(url).username + new URL(url).password === "", "must hold no user name or password"),
  model: name,
  apiKey: z
    .string()
    .trim()
    .regex(/^[!-~]*$/, "must be printable ASCII, with no spaces")
    .optional(),
  timeout: z.number().optional(),
});

const ADVICE: Record<number, string> = {
  401: "check its key",
  403: "check its key",
  404: "check its URL and the model's name",
  429: "it is over a rate limit or a quota",
};

export const describeStatus = (status: number): string =>
  `got HTTP ${status} from its model${ADVICE[status] ? `: ${ADVICE[status]}` : ""}`;

/** Makes the caller's own error. `what` continues a sentence such as "The learner". */
export type ApiFailure = (kind: "error" | "malformed", what: string, cause?: unknown) => Error;

/** One route of an OpenAI-compatible API. */
export class ApiRoute {
  readonly #address: URL;
  readonly #headers: Record<string, string>;
  readonly #failure: ApiFailure;

  /** The URL may end in `path` already. */
  constructor({ url, apiKey }: ApiOptions, path: string, failure: ApiFailure) {
    this.#address = new URL(url);
    const base = this.#address.pathname.replace(/\/$/, "");
    this.#address.pathname = base.endsWith(path) ? base : base + path;
    this.#headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
    this.#failure = failure;
  }

  post(body: object, signal: AbortSignal | undefined): Promise<Response> {
    // A redirect would take users' text to a host that nobody named.
    const request = { method: "POST", headers: this.#headers, redirect: "manual", signal } as const;
    return fetch(this.#address, { ...request, body: JSON.stringify(body) }).catch((error: Error) => {
      const what = `could not reach ${this.#address.origin} (${codeOf(error.cause) || error.name})`;
      throw this.#failure("error", what, error);
    });
  }

  async readJson(response: Response, mostBytes: number): Promise<unknown> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > mostBytes) throw this.#failure("malformed", `got a response of over ${mostBytes} bytes`);
      chunks.push(chunk);
    }
    try {
      return JSON.parse(Buffer.concat(chunks).toString());
    } catch (cause) {
      throw this.#failure("malformed", "got a response that is not JSON: check its URL", cause);
    }
  }
}
