/** Ends a verification at the first thing that is wrong. */
export class Fault extends Error {
  readonly entry: number | null;

  constructor(entry: number | null, message: string) {
    super(entry === null ? message : `Entry ${entry}: ${message}`);
    this.entry = entry;
  }
}
