// A Bloom filter of every four consecutive letters of some folded texts. It skips ASCII spaces and punctuation,
// so that it answers for every spacing of JSON.

const MAX_PROBES = 256;
const MAX_WORDS = 1 << 15;

function eachGram(folded: string, visit: (hash: number) => void): void {
  let window = 0;
  let letters = 0;
  for (let at = 0; at < folded.length; at++) {
    const code = folded.charCodeAt(at);
    if (code < 0x30 || (code > 0x39 && code < 0x61) || (code > 0x7a && code < 0x80)) continue;
    window = (window << 8) | ((code ^ (code >> 8)) & 0xff);
    if (++letters >= 4) visit(Math.imul(window ^ (window >>> 15), 0x9e3779b1) >>> 12);
  }
}

export function gramProbes(folded: string): number[] {
  const probes: number[] = [];
  eachGram(folded.slice(0, MAX_PROBES), (hash: number): void => void probes.push(hash));
  return probes;
}

export class GramFilter {
  readonly #bits: Int32Array;

  constructor(texts: readonly string[]) {
    const length = texts.reduce((sum: number, folded: string): number => sum + folded.length, 0);
    let words = 16;
    while (words < MAX_WORDS && words * 8 < length) words *= 2;
    const bits = new Int32Array(words);
    const add = (hash: number): void => {
      const word = (hash >> 5) & (words - 1);
      bits[word] = (bits[word] as number) | (1 << hash);
    };
    for (const folded of texts) eachGram(folded, add);
    this.#bits = bits;
  }

  /** False only if the probes' text is absent. The probe that tells goes first next time, as events resemble each other. */
  mayHold({ probes }: { probes: number[] }): boolean {
    const bits = this.#bits;
    const mask = bits.length - 1;
    for (let index = 0; index < probes.length; index++) {
      const hash = probes[index] as number;
      if (((bits[(hash >> 5) & mask] as number) & (1 << hash)) !== 0) continue;
      probes[index] = probes[0] as number;
      probes[0] = hash;
      return false;
    }
    return true;
  }
}
