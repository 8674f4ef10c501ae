import { readFileSync, writeFileSync } from "node:fs";
import { short } from "../timing.mjs";

const README = new URL("../README.md", import.meta.url);

/** The survey's figures, in a table for each of its parts. */
export class Tables {
  #parts = new Map();

  /** A cell that is given several values shows them in turn. */
  add(part, row, column, value) {
    const rows = this.#parts.get(part) ?? this.#parts.set(part, new Map()).get(part);
    const cells = rows.get(row) ?? rows.set(row, {}).get(row);
    const shown = typeof value === "number" ? short(value) : value;
    cells[column] = column in cells ? `${cells[column]} → ${shown}` : shown;
    console.error(`${part}, ${column}: ${row}: ${cells[column]}`);
  }

  #markdown(part) {
    const rows = this.#parts.get(part);
    const columns = [...new Set([...rows.values()].flatMap(Object.keys))];
    const body = [...rows].map(([row, cells]) => [row, ...columns.map((column) => cells[column] ?? "")]);
    const lines = [["", ...columns], ["---", ...columns.map(() => "---:")], ...body];
    return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  }

  print() {
    for (const part of this.#parts.keys()) console.log(`### ${part}\n\n${this.#markdown(part)}\n`);
  }

  /** Replaces each measured table in the README, where a comment names its part. */
  write() {
    const tables = /<!-- survey: ([\w-]+) -->\n(?:\n(?:\|.*\n)+)?/g;
    const replaced = (old, part) =>
      this.#parts.has(part) ? `<!-- survey: ${part} -->\n\n${this.#markdown(part)}\n` : old;
    writeFileSync(README, readFileSync(README, "utf8").replace(tables, replaced));
  }
}
