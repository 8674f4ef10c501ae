/** A whole number with its thousands marked. `toLocaleString` would load ICU's data, which slows a short command. */
export const figure = (value: number): string => String(value).replace(/\B(?=(\d{3})+$)/g, ",");

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${figure(count)} ${count === 1 ? one : many}`;

/** The first `length` characters, and an ellipsis if there were more. */
export const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
