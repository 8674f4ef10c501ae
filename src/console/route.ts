import { useEffect, useState } from "preact/hooks";

export type Params = Record<string, string | undefined>;

export interface Route {
  page: string;
  params: Params;
}

function currentRoute(): Route {
  const [, page = "", query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, params: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value !== "")) };
}

export function href(page: string, params: Record<string, string | null | undefined> = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter((pair): pair is [string, string] => !!pair[1]));
  return `#/${page}${query.size > 0 ? `?${query}` : ""}`;
}

export function go(page: string, params?: Params): void {
  // The late answer to one dialog must not take the page from under the next.
  if (document.querySelector("dialog[open]:not([aria-busy=true])")) return;
  location.hash = href(page, params);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
