export const code = (text) => `\`${text}\``;

export const codes = (names) => names.map(code).join(", ");

/** A link to a heading of the same page. */
export const linkTo = (heading) =>
  `[${heading}](#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-")})`;

export function table(head, rows) {
  if (rows.length === 0) return "";
  const line = (cells) => `| ${cells.map((cell) => String(cell ?? "").replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

/** Prints each run of rows once: rows that an earlier section has, if there are several, become a link to it. */
export class SharedRows {
  sections = [];

  /** The first cell of a row is its name. */
  split(heading, rows) {
    const [best] = this.sections
      .map((earlier) => ({ ...earlier, same: rows.filter((row) => earlier.rows.has(String(row))) }))
      .filter(({ same }) => same.filter((row) => row.at(-1)).length >= 3)
      .sort((a, b) => b.same.length - a.same.length);
    const own = rows.filter((row) => !best?.same.includes(row));
    this.sections.push({ heading, rows: new Set(rows.map(String)) });
    return { own, shared: best && `As in ${linkTo(best.heading)}: ${best.same.map(([name]) => name).join(", ")}.` };
  }
}
