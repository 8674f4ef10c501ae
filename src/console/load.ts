import { useEffect, useRef, useState } from "preact/hooks";
import type { Page } from "../api/memories.js";
import { messageOf } from "../core/errors.js";
import { useSession } from "./session.js";

export interface Load<Data> {
  /** The last answer. While `busy`, it is that of an earlier input. */
  data?: Data;
  error?: string;
  busy: boolean;
  retry(): void;
}

/**
 * Loads again when `input` changes or the console has changed the store. One request is in flight at a time, and the
 * inputs that come meanwhile collapse into the last, so that dragging cannot flood the server.
 */
export function useLoad<Data>(load: () => Promise<Data>, input: unknown = null): Load<Data> {
  const { revision } = useSession();
  const [tries, setTries] = useState(0);
  const [answer, setAnswer] = useState<{ key?: string; data?: Data; error?: string }>({});
  const inFlight = useRef(false);
  const key = JSON.stringify([input, revision, tries]);
  useEffect(() => {
    if (inFlight.current || answer.key === key) return;
    inFlight.current = true;
    const settle = (outcome: { data?: Data; error?: string }): void => {
      inFlight.current = false;
      setAnswer({ key, ...outcome });
    };
    load().then(
      (data) => settle({ data }),
      (error: unknown) => settle({ error: messageOf(error) }),
    );
  }, [key, answer]);
  const busy = answer.key !== key;
  return { data: answer.data, error: busy ? undefined : answer.error, busy, retry: () => setTries(tries + 1) };
}

export interface Pages<Item> extends Load<Page<Item>> {
  number: number;
  older?: () => void;
  newer?: () => void;
}

/** One page at a time, so that a list costs the same however long it is. */
export function usePages<Item>(load: (after?: string) => Promise<Page<Item>>, input: unknown = null): Pages<Item> {
  const key = JSON.stringify(input);
  const [trail, setTrail] = useState({ key, cursors: [] as string[] });
  const cursors = trail.key === key ? trail.cursors : [];
  const page = useLoad(() => load(cursors.at(-1)), [input, cursors]);
  const next = page.data?.next;
  const turn = (to: string[]) => (): void => {
    if (!page.busy) setTrail({ key, cursors: to });
  };
  return {
    ...page,
    number: cursors.length + 1,
    older: next ? turn([...cursors, next]) : undefined,
    newer: cursors.length > 0 ? turn(cursors.slice(0, -1)) : undefined,
  };
}

export interface Task<Result> {
  result?: Result;
  error?: string;
  busy: boolean;
  /** Does nothing while an earlier run is going. */
  run(work: () => Promise<Result>): void;
}

/** Work that a person starts. */
export function useTask<Result = void>(): Task<Result> {
  const [state, setState] = useState<Omit<Task<Result>, "run">>({ busy: false });
  const running = useRef(false);
  const run = async (work: () => Promise<Result>): Promise<void> => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      setState({ busy: false, result: await work() });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    }
    running.current = false;
  };
  return { ...state, run };
}
