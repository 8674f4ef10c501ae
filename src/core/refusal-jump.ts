import { commonScope, within } from "./scope.js";

/** What came of one source in some period. */
export interface SourceCounts {
  refused: number;
  /** Proposed writes, the refused among them. */
  decided: number;
  /** Its results that had a trusted class. */
  trusted: number;
}

export type CountsByScope = Map<string, SourceCounts>;

/** A moment at which a source may have gone bad, and all that has come of it since. */
export interface Split {
  since: number;
  after: CountsByScope;
}

export interface SourceHistory {
  total: CountsByScope;
  /** Oldest first. */
  days: SourceCounts[];
  splits: Split[];
  /** A jump that began before this must still show after it, or it is over. */
  lately: Split;
}

export interface RefusalJump {
  since: number;
  /** The narrowest scope that holds it, if one does. */
  scope: string | undefined;
  refused: number;
  total: number;
  /** The share that its history would have had refused. */
  usualRate: number;
}

/** A source with fewer earlier writes has no history to depart from. */
const LEAST_HISTORY = 20;
/** A likelihood-ratio statistic that chance passes about once in two million tries. */
const LEAST_EVIDENCE = 24;
const MOST_DISPERSION = 10;
/** The median of a squared standard normal variable. */
const MEDIAN_CHI_SQUARE = 0.455;

export const NO_COUNTS: SourceCounts = { refused: 0, decided: 0, trusted: 0 };

export const addCounts = (a: SourceCounts, b: SourceCounts, sign: 1 | -1 = 1): SourceCounts => ({
  refused: a.refused + sign * b.refused,
  decided: a.decided + sign * b.decided,
  trusted: a.trusted + sign * b.trusted,
});

interface Share {
  refused: number;
  total: number;
}

interface Comparison {
  scope: string;
  before: Share;
  after: Share;
}

const rateOf = ({ refused, total }: Share): number => (total === 0 ? 0 : refused / total);

const sumOf = (shares: Share[]): Share =>
  shares.reduce((sum, each) => ({ refused: sum.refused + each.refused, total: sum.total + each.total }), {
    refused: 0,
    total: 0,
  });

function logLikelihood({ refused, total }: Share): number {
  const term = (count: number): number => (count > 0 ? count * Math.log(count / total) : 0);
  return term(refused) + term(total - refused);
}

/** The G statistic: how much better two rates explain the counts than one does. */
const evidenceOf = (before: Share, after: Share): number =>
  2 * (logLikelihood(before) + logLikelihood(after) - logLikelihood(sumOf([before, after])));

/** On a busy source even a trifling rise is more than chance, so the rise must also be large. */
const isLargeRise = (usual: number, rate: number): boolean => rate >= usual + Math.max(0.05, Math.min(usual, 0.3));

/** How many times more a source's rate moves from day to day than chance explains. A median, so one bad day is ignored. */
function dispersionOf(days: SourceCounts[]): number {
  const shares = days.filter(({ decided }) => decided > 0).map(({ refused, decided }) => ({ refused, total: decided }));
  const steps = shares.slice(1).map((share, i) => evidenceOf(shares[i] as Share, share));
  if (steps.length < 5) return 1;
  const median = steps.sort((a, b) => a - b)[steps.length >> 1] as number;
  return Math.min(MOST_DISPERSION, Math.max(1, median / MEDIAN_CHI_SQUARE));
}

function compare(total: CountsByScope, { after }: Split): Comparison[] {
  const scopes = [...total].map(([scope, counts]) => {
    const later = after.get(scope) ?? NO_COUNTS;
    return { scope, later, earlier: addCounts(counts, later, -1) };
  });
  // A note from a trusted source is put down to the model, so a source that is seldom quoted is judged by its results.
  const byResults = scopes.reduce((sum, { earlier }) => sum + earlier.decided, 0) < LEAST_HISTORY;
  const shareOf = ({ refused, decided, trusted }: SourceCounts): Share => ({
    refused,
    total: byResults ? Math.max(decided, trusted) : decided,
  });
  return scopes.map(({ scope, earlier, later }) => ({ scope, before: shareOf(earlier), after: shareOf(later) }));
}

/** Each scope is held to its own past, or more traffic from one that is always refused would pass for a jump. */
function pooled(scopes: Comparison[]): { before: Share; after: Share } {
  const before = sumOf(scopes.map((each) => each.before));
  const after = sumOf(scopes.map((each) => each.after));
  // One write at the overall rate stands in for the past that a new scope lacks.
  const expected = scopes.reduce(
    (sum, each) => sum + (each.after.total * (each.before.refused + rateOf(before))) / (each.before.total + 1),
    0,
  );
  return { before: { refused: (before.total * expected) / (after.total || 1), total: before.total }, after };
}

const pooledIn = (scopes: Comparison[], scope: string | undefined): { before: Share; after: Share } =>
  pooled(scopes.filter((each) => scope === undefined || within(scope, each.scope)));

function jumpAt(
  total: CountsByScope,
  split: Split,
  leastRefused: number,
  dispersion: number,
): (RefusalJump & { evidence: number }) | undefined {
  const evidenceIn = ({ before, after }: Omit<Comparison, "scope">): number =>
    before.total >= LEAST_HISTORY && after.refused >= leastRefused && isLargeRise(rateOf(before), rateOf(after))
      ? evidenceOf(before, after) / dispersion
      : 0;
  const scopes = compare(total, split);
  const overall = evidenceIn(pooled(scopes));
  const risen =
    overall >= LEAST_EVIDENCE
      ? scopes.filter(({ before, after }) => after.refused > 0 && rateOf(after) > rateOf(before))
      : scopes.filter((each) => evidenceIn(each) >= LEAST_EVIDENCE);
  if (risen.length === 0) return undefined;
  const scope = commonScope(risen.map((each) => each.scope));
  const { before, after } = pooledIn(scopes, scope);
  const evidence = risen.reduce((most, each) => Math.max(most, evidenceIn(each)), overall);
  return { since: split.since, scope, ...after, usualRate: rateOf(before), evidence };
}

/** The moment since which a source has been refused far more often than before, if there is one. */
export function findJump(
  { total, days, splits, lately }: SourceHistory,
  leastRefused: number,
): RefusalJump | undefined {
  const dispersion = dispersionOf(days);
  const latest = compare(total, lately);
  const goesOn = ({ since, scope, usualRate }: RefusalJump): boolean =>
    since >= lately.since || isLargeRise(usualRate, rateOf(pooledIn(latest, scope).after));
  const [best] = splits
    .flatMap((split) => jumpAt(total, split, leastRefused, dispersion) ?? [])
    .filter(goesOn)
    .sort((a, b) => b.evidence - a.evidence || b.since - a.since);
  if (!best) return undefined;
  const { evidence: _, ...jump } = best;
  return jump;
}
