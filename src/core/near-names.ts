function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (row[j] as number) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replace, (row[j + 1] as number) + 1, (next[j] as number) + 1));
    }
    row = next;
  }
  return row[b.length] as number;
}

/** Up to three known names that a person may have meant, best first. */
export function nearNames(wanted: string, known: Iterable<string>): string[] {
  const target = wanted.slice(0, 100).toLowerCase();
  return [...new Set(known)]
    .filter((name) => name !== wanted)
    .map((name) => {
      const lower = name.slice(0, 100).toLowerCase();
      const overlaps = Math.min(lower.length, target.length) > 3 && (lower.includes(target) || target.includes(lower));
      return { name, distance: Math.min(editDistance(target, lower), overlaps ? 2 : Infinity) };
    })
    .filter(({ distance }) => distance <= Math.max(2, target.length / 3))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, 3)
    .map(({ name }) => name);
}

/** A name without its letter case and what joins its words, so that `user_preference` is `User-Preference`. */
export const looseName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

/** Stricter than `nearNames`, since it may refuse: `external` is no slip for `internal`, nor `tier2` for `tier1`. */
export function isMisspelling(given: string, known: string): boolean {
  const [a, b] = [looseName(given), looseName(known)];
  if (a === b) return given !== known;
  if (a.replace(/\d/g, "") === b.replace(/\d/g, "")) return false;
  const slips = b.length >= 7 && a[0] === b[0] ? 2 : b.length >= 4 ? 1 : 0;
  return editDistance(a, b) <= slips;
}
