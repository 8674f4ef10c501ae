import type { Results } from "../../api/calls.js";
import {
  type CheckedStatement,
  type CompareInput,
  comparison,
  type ExtractedFact,
  type Extraction,
  extraction,
  type ForgetRequest,
  type KnownMemory,
  type LearningBatch,
  newFactId,
  type Submission,
} from "../../api/learning.js";
import { ask, Interrupted, LearnerError, type Lease } from "./ask.js";

type Checked<Statement> = { given: Statement } & CheckedStatement;

/** The statements of one answer that passed the gate's checks, in the order in which they were said. */
interface Answer {
  facts: Checked<ExtractedFact>[];
  forget: Checked<ForgetRequest>[];
  unclear: string[];
  refused: number;
}

interface Compared {
  repeats?: string;
  replaces: string[];
}

/** After this many failures, facts are kept without being compared, which is better than losing them. */
const FAILURES_BEFORE_UNCOMPARED = 2;
const TRIES_TO_FORGET_OTHERS = 3;
const NO_ANSWER: Compared = { replaces: [] };

const passed = <Statement>(statements: Statement[], checks: Results["learning.check"]["facts"]): Checked<Statement>[] =>
  checks
    .flatMap((check, index) => (typeof check === "string" ? [] : { ...check, given: statements[index] as Statement }))
    .sort((a, b) => a.place - b.place);

/** A model that loops says one fact many times. */
const distinct = (facts: Checked<ExtractedFact>[]): Checked<ExtractedFact>[] => [
  ...new Map(facts.map((fact) => [`${fact.place} ${fact.given.content}`, fact])).values(),
];

const sizeOf = ({ facts, forget }: Answer): number => facts.length + forget.length;

/** Takes one claimed batch through the learner. It stores nothing: the result is what to submit. */
export class BatchLearning {
  readonly #lease: Lease;
  readonly #batch: LearningBatch;
  readonly #report: (error: unknown) => void;
  /** The batch's own facts so far, which its later statements are compared to as well. */
  readonly #earlier: (KnownMemory & { firstPlace: number })[] = [];
  readonly #replaced = new Set<string>();

  constructor(lease: Lease, batch: LearningBatch, report: (error: unknown) => void) {
    this.#lease = lease;
    this.#batch = batch;
    this.#report = report;
  }

  async run(): Promise<Submission> {
    const answer = await this.#bestAnswer();
    const { unclear, refused } = answer;
    const submission: Submission = { lease: this.#lease.id, facts: [], forget: [], unclear, refused };
    for (const fact of answer.facts) submission.facts.push(await this.#compareFact(fact, submission.facts.length));
    for (const request of answer.forget) submission.forget.push(await this.#findMeant(request));
    return submission;
  }

  async #extract(): Promise<Answer> {
    const { id: lease, call, learner } = this.#lease;
    const { step, messages } = this.#batch;
    const answer: Extraction =
      step === "compare"
        ? { facts: messages.map(({ text }) => ({ content: text, quotes: [text] })) }
        : await ask(this.#lease, extraction, (options) =>
            learner.extract({ messages: structuredClone(messages) }, options),
          );
    const facts = step === "forget" ? [] : answer.facts;
    const forget = step === "unclear" ? [] : (answer.forget ?? []);
    const unclear = answer.unclear ?? [];
    if (facts.length + forget.length === 0) return { facts: [], forget: [], unclear, refused: 0 };
    const checks = await call("learning.check", { lease, facts, forget });
    if (!checks.held) throw new Interrupted();
    const refused = [...checks.facts, ...checks.forget].filter((check) => check === "refused").length;
    return { facts: distinct(passed(facts, checks.facts)), forget: passed(forget, checks.forget), unclear, refused };
  }

  /** An answer that is partly wrong is asked for once more. A later retry would store its good facts twice. */
  async #bestAnswer(): Promise<Answer> {
    const first = await this.#extract();
    if (first.refused === 0 || this.#batch.step === "compare") return first;
    if (sizeOf(first) === 0)
      throw new LearnerError(
        "unquoted",
        "gave only statements whose quotes are not in the messages, or whose expiry is not a valid time",
      );
    const second = await this.#orElse(first, () => this.#extract());
    return sizeOf(second) > sizeOf(first) ? second : first;
  }

  async #orElse<T>(fallback: T, work: () => Promise<T>, tries = 1): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof LearnerError)) throw error;
      if (tries > 1) return this.#orElse(fallback, work, tries - 1);
      this.#report(error);
      return fallback;
    }
  }

  /** Ids that the learner was not shown are dropped, so one call can never name what belongs to the other. */
  async #compare(input: CompareInput): Promise<Compared> {
    const known = input.known
      .filter(({ id }) => !this.#replaced.has(id))
      .map(({ id, content, at }) => ({ id, content, at }));
    if (known.length === 0) return NO_ANSWER;
    const shown = new Set(known.map(({ id }) => id));
    const { repeats, replaces } = await ask(this.#lease, comparison, (options) =>
      this.#lease.learner.compare({ ...input, known }, options),
    );
    return {
      repeats: repeats && shown.has(repeats) ? repeats : undefined,
      replaces: [...new Set(replaces)].filter((id) => shown.has(id)),
    };
  }

  #factsBefore({ facts, place }: CheckedStatement): KnownMemory[] {
    return [...this.#earlier.filter(({ firstPlace }) => firstPlace < place), ...facts];
  }

  async #compareFact(fact: Checked<ExtractedFact>, index: number): Promise<Submission["facts"][number]> {
    const { given, at, firstPlace } = fact;
    const { content } = given;
    if (this.#batch.step === "unclear") return given;
    const known = this.#factsBefore(fact);
    const compareToFacts = (): Promise<Compared> => this.#compare({ content, at, known });
    const toFacts = await (this.#batch.failures < FAILURES_BEFORE_UNCOMPARED
      ? compareToFacts()
      : this.#orElse(NO_ANSWER, compareToFacts));
    // A tool may have written these, so nothing that goes wrong here may change which facts are kept.
    const toOthers = await this.#orElse(NO_ANSWER, () => this.#compare({ content, at, known: fact.others }));

    const losers = known.filter((old) => toFacts.replaces.includes(old.id) && (old.at ?? "") <= (at ?? ""));
    // A fact with an end, which a repeat may inherit, leaves a lasting one in place for later statements to replace.
    if (!given.expires && !toFacts.repeats) for (const { id } of losers) this.#replaced.add(id);
    this.#earlier.push({ id: newFactId(index), content, at, firstPlace });
    return {
      ...given,
      repeats: toFacts.repeats,
      replaces: [...toFacts.replaces, ...toOthers.replaces],
      duplicates: toOthers.repeats,
    };
  }

  async #findMeant(request: Checked<ForgetRequest>): Promise<Submission["forget"][number]> {
    const { given, at } = request;
    const among = (known: KnownMemory[]): Promise<Compared> =>
      this.#compare({ content: given.content, at, known, forget: true });
    const facts = await among(this.#factsBefore(request));
    const others = await this.#orElse(NO_ANSWER, () => among(request.others), TRIES_TO_FORGET_OTHERS);
    return {
      ...given,
      ids: [facts, others].flatMap(({ repeats, replaces }) => (repeats ? [repeats, ...replaces] : replaces)),
    };
  }
}
