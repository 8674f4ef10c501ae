import { addToGroup } from "../../core/groups.js";
import { idSet } from "../../core/id-set.js";
import type { Reader } from "../../store/database.js";
import { readValueIds } from "../../store/queries/keyed.js";
import type { Match } from "../../store/queries/search.js";
import { type Query, sql } from "../../store/sql.js";

/** For each hit that is asked for, at most so many values of one untrusted key are read, however few of them differ. */
const VALUES_PER_HIT = 100;

/** The keys whose further values can add nothing to one recall, so that a long history is not read to its end. */
export class ExhaustedKeys {
  /** An older value has led to the current one. */
  readonly #followed = new Set<string>();
  /** By key, the digests of the values that have matched and cannot hide one another. */
  readonly #rivals = new Map<string, string[]>();
  /** The keys whose values `#skips` covers: all of them, or only the untrusted ones. */
  readonly #listed = new Map<string, "all" | "untrusted">();
  readonly #skips: ((id: number) => boolean)[] = [];
  readonly #reader: Reader;
  readonly #limit: number;

  constructor(reader: Reader, limit: number) {
    this.#reader = reader;
    this.#limit = limit;
  }

  addFollowed(old: readonly Match[]): void {
    for (const { key_digest } of old) if (key_digest !== null) this.#followed.add(key_digest);
  }

  addMatches(matches: readonly Match[]): void {
    for (const { key_digest, key_is_trusted, digest } of matches)
      if (key_digest !== null && key_is_trusted === 0) addToGroup(this.#rivals, key_digest, digest);
  }

  /** A condition on `m`, if any key has been followed. */
  get isUnfollowed(): Query | false {
    return this.#followed.size > 0 && sql`m.key_digest IS NULL OR NOT (m.key_digest IN ${[...this.#followed]})`;
  }

  /** The keys whose rival values could fill the limit by themselves. */
  get #crowded(): string[] {
    const isEnough = (digests: string[]): boolean =>
      new Set(digests).size >= this.#limit || digests.length >= VALUES_PER_HIT * this.#limit;
    return [...this.#rivals].flatMap(([key, digests]) => (isEnough(digests) && !this.#followed.has(key) ? key : []));
  }

  async #list(keys: readonly string[], which: "all" | "untrusted"): Promise<void> {
    const unlisted = keys.filter((key) => this.#listed.get(key) !== which);
    if (unlisted.length === 0) return;
    for (const key of unlisted) this.#listed.set(key, which);
    const values = idSet(await readValueIds(this.#reader, unlisted, "all"));
    const spared = idSet(which === "all" ? [] : await readValueIds(this.#reader, unlisted, "trusted"));
    this.#skips.push((id) => values.has(id) && !spared.has(id));
  }

  /** These ids, less the values that can add nothing. Listing a key's values takes a fraction of reading them. */
  async without(ids: readonly number[]): Promise<number[]> {
    await this.#list([...this.#followed], "all");
    await this.#list(this.#crowded, "untrusted");
    return ids.filter((id) => !this.#skips.some((skips) => skips(id)));
  }
}
