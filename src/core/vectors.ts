const LARGEST = 127;

/** A vector in one byte a dimension. Only its direction is kept, which is all that a cosine needs. */
export function quantize(vector: ArrayLike<number>): Int8Array {
  let largest = 0;
  for (let i = 0; i < vector.length; i++) largest = Math.max(largest, Math.abs(vector[i] as number));
  const quantized = new Int8Array(vector.length);
  for (let i = 0; i < vector.length; i++) quantized[i] = Math.round((LARGEST * (vector[i] as number)) / (largest || 1));
  return quantized;
}

/** The dot product of `vector` and as many numbers of `rows`, from `start` on. Every search spends its time here. */
export function dot(vector: Int8Array, rows: Int8Array, start = 0): number {
  const { length } = vector;
  let sum = 0;
  let i = 0;
  // Four products a turn take two thirds of the time.
  for (let at = start; i + 3 < length; i += 4, at += 4) {
    sum =
      (sum +
        Math.imul(vector[i] as number, rows[at] as number) +
        Math.imul(vector[i + 1] as number, rows[at + 1] as number) +
        Math.imul(vector[i + 2] as number, rows[at + 2] as number) +
        Math.imul(vector[i + 3] as number, rows[at + 3] as number)) |
      0;
  }
  for (; i < length; i++) sum += (vector[i] as number) * (rows[start + i] as number);
  return sum;
}

/** 1 for a vector of zeros, which is then similar to nothing. */
export const lengthOf = (vector: Int8Array): number => Math.sqrt(dot(vector, vector)) || 1;

export const cosine = (a: Int8Array, b: Int8Array): number => dot(a, b) / (lengthOf(a) * lengthOf(b));

/** How similar one model finds texts that have nothing to do with each other. */
export interface Noise {
  mean: number;
  deviation: number;
}

/** For a model that could not be measured. */
export const USUAL_NOISE: Noise = { mean: 0, deviation: 0.08 };

export function noiseOf(similarities: readonly number[]): Noise {
  const average = (values: readonly number[]): number => values.reduce((sum, each) => sum + each, 0) / values.length;
  const mean = average(similarities);
  const deviation = Math.sqrt(average(similarities.map((each) => (each - mean) ** 2)));
  // A model with a narrow vocabulary gives most of the samples one vector.
  const alike = similarities.filter((each) => each > 0.99).length;
  return deviation < 0.001 || 4 * alike > similarities.length ? USUAL_NOISE : { mean, deviation };
}

const FEWEST_DEVIATIONS = 1.5;
const MOST_DEVIATIONS = 4;

/** The floor on relevance by meaning. The more memories there are, the nearer one of them comes by chance. */
export function chanceLevel({ mean, deviation }: Noise, memories: number): number {
  const deviations = Math.min(MOST_DEVIATIONS, Math.max(FEWEST_DEVIATIONS, Math.log(memories) / 2));
  return Math.min(mean + deviations * deviation, (1 + mean) / 2);
}

export interface Similar {
  similarity: number;
  /** Which part of a long memory is the nearest. */
  part: number;
}

/** What a search by meaning found. */
export interface Similarities {
  /** By id, the memories above the floor. It may name some that a filter will turn away. */
  found: ReadonlyMap<number, Similar>;
  floor: number;
  /** What the floor would be if every vector had counted towards it. */
  floorForAll: number;
  /** A match so far above the floor is beyond doubt. */
  clearMargin: number;
}
