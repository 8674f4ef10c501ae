import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { digestOf } from "../agent/identity.js";
import { CustodyError, codeOf, messageOf } from "../core/errors.js";
import type { Party } from "./conversation-binding.js";

interface StateFile<Value> {
  key: string;
  value: Value;
  written: number;
}

const isGone = (error: unknown): boolean => codeOf(error) === "ENOENT";

/**
 * Small files through which the processes of one machine tell each other of conversations. They hold ids and digests,
 * never text, and lie outside the project, where an agent's file tools do not go unasked.
 */
export class StateFiles<Value> {
  readonly #folder: string;
  readonly #lifetime: number;

  constructor({ scope, user }: Party, kind: string, lifetime = Infinity) {
    const state = process.env.XDG_STATE_HOME || join(homedir(), ".local", "state");
    this.#folder = join(state, "agent-custody", "mcp", digestOf([scope, user ?? null]), kind);
    this.#lifetime = lifetime;
  }

  /** `key` is made of digests. */
  put(key: string, value: Value): void {
    const draft = join(this.#folder, `.${randomUUID()}`);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(draft, JSON.stringify(value));
      renameSync(draft, join(this.#folder, key));
    } catch (cause) {
      const fix = "Set XDG_STATE_HOME to a folder that this user may write to.";
      throw new CustodyError("store-unavailable", `Cannot keep state: ${messageOf(cause)}. ${fix}`, { cause });
    }
  }

  get(key: string): StateFile<Value> | undefined {
    const file = join(this.#folder, key);
    try {
      const written = statSync(file).mtimeMs;
      if (Date.now() - written <= this.#lifetime)
        return { key, written, value: JSON.parse(readFileSync(file, "utf8")) };
      this.remove(key);
    } catch (error) {
      // A power cut can leave a file empty.
      if (!isGone(error) && !(error instanceof SyntaxError)) throw error;
    }
    return undefined;
  }

  /** Those whose key starts so. Any of them past their lifetime are removed. */
  list(prefix = ""): StateFile<Value>[] {
    try {
      const keys = readdirSync(this.#folder).filter((key) => key.startsWith(prefix) && !key.startsWith("."));
      return keys.flatMap((key) => this.get(key) ?? []);
    } catch (error) {
      if (isGone(error)) return [];
      throw error;
    }
  }

  remove(key: string): void {
    rmSync(join(this.#folder, key), { force: true });
  }
}
