import { CustodyError } from "../core/errors.js";

export interface Problem {
  /** The file, with a line or a JSON path where there is one. */
  place: string;
  message: string;
}

/** A value read from a file, and where it stood. */
export interface Located {
  value: unknown;
  place: string;
}

/** A failure that knows where it happened. */
class Misread extends CustodyError {
  readonly place: string;

  constructor(place: string, cause: CustodyError) {
    super(cause.code, cause.message);
    this.place = place;
  }
}

/** Runs `read`, and gives any complaint of its a place unless it has a closer one. */
export function readingAt<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof CustodyError && !(error instanceof Misread) ? new Misread(place, error) : error;
  }
}

export function problemOf(error: unknown, place: string): { problem: Problem } {
  if (!(error instanceof CustodyError)) throw error;
  return { problem: { place: error instanceof Misread ? error.place : place, message: error.message } };
}

/** `file:3` and `.messages[2]` make `file:3 $.messages[2]`. */
export const below = (place: string, path: string): string =>
  / \$\S*$/.test(place) ? place + path : `${place} $${path}`;

export const locateAll = (values: unknown[], place: string, path = ""): Located[] => {
  const list = below(place, path);
  return values.map((value, index) => ({ value, place: `${list}[${index}]` }));
};
