import fc from "fast-check";

export const seeded = { seed: 20_260_814, numRuns: Number(process.env.FUZZ_RUNS ?? 1_000) };

/** Texts made of the given pieces, which meet in far more telling ways than random characters do. */
export function textsOf(pieces: string[], maxLength = 24) {
  return fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((parts) => parts.join(""));
}

export const awkwardText = textsOf([
  ..."aZn17 \n\t\"'\\{}[]:,.-_$éßİΣς’“´¨ﬁ½…茶がｶﾞ한น้😀\u0301\u00a0\u00ad\u200b\ufeff",
  ...["\r\n", "\n\n", "\n- ", " not ", " word ", "\\n", "\\u0000", '{"a":1}', "1,000"],
]);

export function jsonOf(strings: fc.Arbitrary<string>) {
  return fc.letrec<{ value: unknown; container: unknown }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(strings, strings, fc.integer(), fc.constantFrom(true, false, null, 1.5)),
      tie("container"),
      tie("container").map((inner) => JSON.stringify(inner)),
    ),
    container: fc.oneof(fc.array(tie("value"), { maxLength: 4 }), fc.dictionary(strings, tie("value"), { maxKeys: 4 })),
  })).container;
}
