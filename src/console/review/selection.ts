import { useState } from "preact/hooks";
import type { ReviewRecord } from "../../api/review.js";
import { hasCode } from "../../core/errors.js";
import { call } from "../api.js";

/** The ticked items of every page, each as it was when it was ticked. */
export interface Selection {
  items: ReviewRecord[];
  has(item: ReviewRecord): boolean;
  toggle(item: ReviewRecord): void;
  drop(items: ReviewRecord[]): void;
  /** Drops those that can no longer be decided as they were seen. */
  dropChanged(): Promise<void>;
}

async function hasChanged({ id, version, status }: ReviewRecord): Promise<boolean> {
  try {
    const shown = await call("review.show", { id });
    return shown.version !== version || shown.memory.status !== status;
  } catch (error) {
    return hasCode(error, "not-found");
  }
}

export function useSelection(): Selection {
  const [items, setItems] = useState<ReviewRecord[]>([]);
  const has = (item: ReviewRecord): boolean => items.some(({ id }) => id === item.id);
  const drop = (dropped: ReviewRecord[]): void =>
    setItems((ticked) => ticked.filter((item) => !dropped.some(({ id }) => id === item.id)));
  return {
    items,
    has,
    toggle: (item) => (has(item) ? drop([item]) : setItems((ticked) => [...ticked, item])),
    drop,
    async dropChanged() {
      for (const item of items) if (await hasChanged(item)) drop([item]);
    },
  };
}
