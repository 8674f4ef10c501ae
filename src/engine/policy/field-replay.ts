import type { Basis } from "../../core/basis.js";
import { canonicalJson } from "../../core/canonical.js";
import { ResultFields } from "../../core/result-fields.js";
import { classesIn, parseLayout, partsWhere, type Result } from "../../core/result-parts.js";
import type { Classification } from "../../core/sources.js";
import { Evidence, occurrenceIn, wordingOf } from "../../core/text/quote.js";
import type { SourceClass } from "../../core/vocabulary.js";
import type { Reader } from "../../store/database.js";
import { readEvidence } from "../../store/queries/evidence.js";
import { readMemories } from "../../store/queries/memories.js";
import type { NodeRow } from "../../store/tables.js";

interface Reading extends Omit<Result, "evidence"> {
  /** Whether it was witnessed under the same class and fields. */
  asRecorded: boolean;
}

/** The classes that results, and quotes of them, would have had under other `fields`. */
export class FieldReplay {
  /** The results and quotes whose text is gone, and which were therefore given more classes than they may have. */
  unread = 0;
  readonly #reader: Reader;
  readonly #trusted: ReadonlySet<string>;
  readonly #readings = new Map<number, Reading>();

  constructor(reader: Reader, trusted: ReadonlySet<string>) {
    this.#reader = reader;
    this.#trusted = trusted;
  }

  async #textOf(id: number): Promise<Evidence | undefined> {
    const row = (await readEvidence(this.#reader, [id])).get(id);
    return row && new Evidence(row.body, row.args);
  }

  /** The classes that a result holds. */
  async read(row: NodeRow, rule: Classification): Promise<Basis> {
    const own = rule.class as SourceClass;
    const recorded = parseLayout(row.layout);
    const asRecorded = row.class === own && canonicalJson(recorded?.fields ?? {}) === canonicalJson(rule.fields ?? {});
    let classes = recorded?.classes ?? own;
    if (!asRecorded) {
      const evidence = await this.#textOf(row.id);
      if (!evidence) this.unread++;
      classes = evidence ? new ResultFields(evidence.text, rule, own).classes(this.#trusted) : own;
    }
    const layout = { classes, fields: rule.fields, item: rule.item };
    this.#readings.set(row.id, { class: own, basis: classes, layout, asRecorded });
    return classes;
  }

  /** The classes that a quote of this event could take, one set for each part that holds it. None if it has no fields. */
  async quoted(event: number, recorded: Basis, memory: number | undefined): Promise<Basis[]> {
    const reading = this.#readings.get(event);
    if (!reading) return [];
    if (reading.asRecorded) return [recorded];
    const [quote] = memory === undefined ? [] : await readMemories(this.#reader, [memory]);
    const words = quote?.excerpt ?? quote?.content;
    const evidence = words ? await this.#textOf(event) : undefined;
    const wording = wordingOf(words ?? "");
    const parts = partsWhere(
      { ...reading, evidence },
      this.#trusted,
      (text) => occurrenceIn(text, wording) === "quote",
    );
    if (parts.length > 0) return parts.map(classesIn);
    this.unread++;
    return [classesIn(reading)];
  }
}
