const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global
  if import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);

export const isKeyword = (name) => KEYWORDS.has(name);

export const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A field or verb as the name of an attribute, an argument or a method. */
export function identifier(name) {
  const plain = snake(name).replace(/\W/g, "_");
  return isKeyword(plain) ? `${plain}_` : plain;
}

export const pascal = (name) =>
  name
    .split(/[^A-Za-z0-9]+/)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join("");

const CONSTANTS = new Map([
  [true, "True"],
  [false, "False"],
  [null, "None"],
]);

export const literal = (value) => CONSTANTS.get(value) ?? JSON.stringify(value);

export const tuple = (values) => `(${values.map(literal).join(", ")}${values.length === 1 ? "," : ""})`;

export const indented = (lines) => lines.map((line) => line && `    ${line}`);

/** The lines of a docstring, narrow enough for the body of a method. */
export function docstring(...paragraphs) {
  const wrapped = (text) => text.match(/\S.{0,100}(?=\s|$)|\S+/g).join("\n");
  const text = paragraphs.filter(Boolean).map(wrapped).join("\n\n").replaceAll("\\", "\\\\");
  if (!text) return [];
  const safe = text.replace(/"(?=""|$)/g, '\\"');
  return (safe.includes("\n") ? `"""${safe}\n"""` : `"""${safe}"""`).split("\n");
}
