import { code, table } from "./markdown.mjs";
import { LIMIT_GROUPS } from "./source.mjs";

const MIB = 2 ** 20;

function amount(name, value) {
  if (!name.endsWith("Bytes")) return value.toLocaleString("en");
  return value % MIB === 0 ? `${value / MIB} MiB` : `${value.toLocaleString("en")} bytes`;
}

function section(source, constant, heading) {
  const rows = Object.entries(source[constant]).map(([name, value]) => {
    const doc = source.docs[constant][name];
    if (!doc) throw new Error(`${constant}.${name} needs a doc comment, for the reference.`);
    return [doc, amount(name, value), code(name)];
  });
  // Only this one is exported, so only its names are of use to a reader.
  const columns = constant === "LIMITS" ? 3 : 2;
  return [
    `## ${heading}`,
    table(
      ["What", "At most", "In `LIMITS`"].slice(0, columns),
      rows.map((row) => row.slice(0, columns)),
    ),
  ];
}

export const limitsPage = (source) => [
  "# Limits",
  "How large an input may be. A call that is over a limit is refused, and a proposal is denied as `malformed`, unless its row says otherwise. The length of text is counted in UTF-16 code units, as JavaScript counts it.",
  ...LIMIT_GROUPS.flatMap(([constant, , heading]) => section(source, constant, heading)),
];
