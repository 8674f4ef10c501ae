import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Me } from "../api/http.js";
import { sees } from "../core/caller.js";
import { messageOf } from "../core/errors.js";
import { call, signOut } from "./api.js";
import { compact } from "./format.js";
import { useLoad } from "./load.js";
import { Incidents } from "./pages/incidents.js";
import { Ledger } from "./pages/ledger.js";
import { Lineage } from "./pages/lineage.js";
import { Memories } from "./pages/memories.js";
import { Overview } from "./pages/overview.js";
import { People } from "./pages/people.js";
import { Review } from "./pages/review.js";
import { Trust } from "./pages/trust.js";
import { href, type Params, type Route, useRoute } from "./route.js";
import { type Ability, type Change, type Session, SessionContext } from "./session.js";
import { switchTheme } from "./theme.js";
import { ChangeDialog } from "./ui/dialog.js";
import { Icon, type IconName } from "./ui/icon.js";
import { Button, PageHead } from "./ui/parts.js";
import { Notice } from "./ui/states.js";

const PAGES: { name: IconName; title: string; needs: Ability; View(props: { params: Params }): JSX.Element }[] = [
  { name: "overview", title: "Overview", needs: "store.status", View: Overview },
  { name: "memories", title: "Memories", needs: "memories.why", View: Memories },
  { name: "people", title: "People", needs: "memories.list", View: People },
  { name: "lineage", title: "Lineage", needs: "incidents.graph", View: Lineage },
  { name: "incidents", title: "Incidents", needs: "incidents.list", View: Incidents },
  { name: "review", title: "Review", needs: "review.list", View: Review },
  { name: "trust", title: "Trust", needs: "trust.list", View: Trust },
  { name: "ledger", title: "Ledger", needs: "ledger.entries", View: Ledger },
];
const TOAST_TIME = 8000;

/** Agents add to the queue all the time, so it is counted again at each step through the console. */
function Waiting({ route }: { route: Route }): JSX.Element | null {
  const { data, error } = useLoad(() => call("review.groups", {}), route);
  const waiting = data?.reduce((sum, { count }) => sum + count, 0);
  return waiting || error ? (
    <span class="count" title={error}>
      {waiting ? compact(waiting) : "?"}
    </span>
  ) : null;
}

const NoPages = ({ me }: { me: Me }): JSX.Element => (
  <PageHead
    title="This token is for a program"
    note={`The ${me.role} role has no pages here. Sign out, and sign in with a reviewer's, an auditor's or an admin's token.`}
  />
);

/** Keeps a page that fails to draw, as a mangled address can make it, from taking the navigation with it. */
function Contained({ children }: { children: ComponentChildren }): ComponentChildren {
  const [error, reset] = useErrorBoundary();
  useEffect(() => {
    addEventListener("hashchange", reset);
    return () => removeEventListener("hashchange", reset);
  }, [reset]);
  return error ? <Notice tone="bad">This page could not be drawn: {messageOf(error)}</Notice> : children;
}

export function Shell({ me }: { me: Me }): JSX.Element {
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const [change, confirm] = useState<Change>();
  const [revision, setRevision] = useState(0);
  const [toast, setToast] = useState("");
  const [lastReasons] = useState(new Map<string, string>());
  const session: Session = {
    me,
    may: (ability) => me.calls.includes(ability),
    mayIn: (ability, scope) => session.may(ability) && sees({ scopes: me.scopes ?? undefined }, scope),
    confirm,
    revision,
    lastReasons,
    changed(message = "") {
      setToast(message);
      setRevision((last) => last + 1);
    },
  };
  const pages = PAGES.filter(({ needs }) => session.may(needs));
  const page = route.page ? pages.find(({ name }) => name === route.page) : pages[0];
  useLayoutEffect(() => {
    document.title = `${page?.title ?? (pages.length > 0 ? "No such page" : "No pages")} · Custody`;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [page]);
  useEffect(() => {
    const timer = setTimeout(() => setToast(""), TOAST_TIME);
    return () => clearTimeout(timer);
  }, [revision]);
  return (
    <SessionContext.Provider value={session}>
      <div class="shell">
        <header class="side">
          <div class="brand">
            <img src="icon.svg" alt="" />
            Custody
          </div>
          <nav aria-label="Pages">
            {pages.map(({ name, title }) => (
              <a key={name} href={href(name)} aria-current={name === page?.name ? "page" : undefined}>
                <Icon name={name} />
                {title}
                {name === "review" && <Waiting route={route} />}
              </a>
            ))}
          </nav>
          <div class="holder">
            <div class="grow">
              <strong>{me.name}</strong>
              <small class="muted" title={me.scopes?.join(", ")}>
                {me.role}, {me.scopes?.join(", ") ?? "all scopes"}
              </small>
            </div>
            <Button kind="quiet" icon="theme" label="Switch theme" onClick={switchTheme} />
            <Button kind="quiet" icon="leave" label="Sign out" onClick={() => signOut()} />
          </div>
        </header>
        <main ref={main} tabindex={-1}>
          <Notice tone="bad">{me.readOnly}</Notice>
          <Contained>
            {page && <page.View params={route.params} />}
            {pages.length === 0 && <NoPages me={me} />}
            {!page && pages.length > 0 && (
              <PageHead title="No such page" note={`It does not exist, or the ${me.role} role may not see it.`} />
            )}
          </Contained>
          {change && <ChangeDialog key={change} change={change} onClose={() => confirm(undefined)} />}
          <output class="toast">{toast}</output>
        </main>
      </div>
    </SessionContext.Provider>
  );
}
