import * as http from "node:http";
import * as https from "node:https";
import { urlToHttpOptions } from "node:url";
import { hasTelemetry, traceHeaders } from "../../platform/telemetry.js";

export interface Answer {
  status: number;
  retryAfter: string | undefined;
  text: string;
}

/** No whole answer came. */
export interface Broken {
  error: NodeJS.ErrnoException;
  /** Whether the request may have reached a server. */
  sent: boolean;
}

/** More would add no speed, and a burst of calls would run out of file descriptors. */
const CONNECTIONS = 256;

/** As an object, since OpenTelemetry's HTTP instrumentation copies the headers into one, which garbles a list. */
function withTraceHeaders(list: readonly string[]): http.OutgoingHttpHeaders {
  const headers: http.OutgoingHttpHeaders = traceHeaders();
  for (let i = 0; i < list.length; i += 2) headers[list[i] as string] = list[i + 1];
  return headers;
}

/** Kept-alive connections to one server. `node:http` takes a fraction of the processor time of `fetch`. */
export class Transport {
  private readonly request: typeof http.request;
  private readonly agent: http.Agent;
  private readonly target: http.RequestOptions;
  private readonly host: string;
  private readonly timeout: number;
  private readonly prefix: string;
  private readonly ready: string;

  constructor(url: URL, timeout: number) {
    const secure = url.protocol === "https:";
    const { Agent, request } = secure ? https : http;
    const { hostname, port } = urlToHttpOptions(url);
    this.request = request;
    this.agent = new Agent({ keepAlive: true, maxSockets: CONNECTIONS, timeout });
    this.target = { hostname, port };
    this.host = url.host;
    this.timeout = timeout;
    this.prefix = url.pathname.replace(/\/+$/, "");
    this.ready = secure ? "secureConnect" : "connect";
  }

  /** `headers` holds names and values in turn. */
  send(path: string, headers: readonly string[], body?: string): Promise<Answer | Broken> {
    return new Promise((resolve) => {
      let sent = false;
      const broken = (error: Error): void => resolve({ error, sent });
      const method = body === undefined ? "GET" : "POST";
      const { hostname, port } = this.target;
      // As a list, the headers are written as they are, which saves a good part of the time of a call.
      const list = ["host", this.host, "content-length", String(Buffer.byteLength(body ?? "")), ...headers];
      const all = hasTelemetry() ? withTraceHeaders(list) : list;
      const options = { hostname, port, agent: this.agent, method, path: this.prefix + path, headers: all };
      const request = this.request(options, (response) => {
        const chunks: Buffer[] = [];
        response.on("data", (chunk: Buffer) => chunks.push(chunk));
        response.on("error", broken);
        response.on("end", () => {
          const text = Buffer.concat(chunks).toString();
          resolve({ status: response.statusCode as number, retryAfter: response.headers["retry-after"], text });
        });
      });
      request.on("socket", (socket) => {
        // A reused socket still has the server's keep-alive time as its limit, which may be a few seconds.
        socket.setTimeout(this.timeout);
        if (socket.connecting) socket.once(this.ready, () => (sent = true));
        else sent = true;
      });
      request.on("timeout", () => request.destroy(new Error("no answer came in time")));
      request.on("error", broken);
      request.end(body);
    });
  }

  close(): void {
    this.agent.destroy();
  }
}
