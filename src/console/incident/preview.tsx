import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Activity, SourceSelector } from "../../api/incidents.js";
import { call } from "../api.js";
import { windowText } from "../format.js";
import { useLoad } from "../load.js";
import { href, type Params } from "../route.js";
import { useSession } from "../session.js";
import { Button, PageHead } from "../ui/parts.js";
import { Loaded } from "../ui/states.js";
import { revoking } from "./changes.js";
import { Exports } from "./exports.js";
import { RECORDS_SHOWN, Room, type RoomProps, titleOf } from "./room.js";
import { recentWindow, type Window } from "./window.js";

function Preview({
  selector,
  activity,
  first,
}: {
  selector: SourceSelector;
  activity: Activity;
  first: Window;
}): JSX.Element {
  const { may, confirm } = useSession();
  const [window, setWindow] = useState(first);
  const assess: RoomProps["assess"] = (options) => call("incidents.preview", { ...selector, ...window, ...options });
  const damage = useLoad(() => assess({ limit: RECORDS_SHOWN, growth: false }), window);
  useEffect(() => {
    const kept = { since: window.since ?? "always", until: window.until, strict: window.strict ? "yes" : undefined };
    // Browsers limit how often the address may change, so it waits for the window to rest.
    const timer = setTimeout(
      () => history.replaceState(null, "", href("incidents", { ...(selector as Params), ...kept })),
      300,
    );
    return () => clearTimeout(timer);
  }, [window]);
  const { data, busy } = damage;
  const actions = (
    <>
      <Exports load={(limit) => assess({ limit, growth: false })} />
      {may("incidents.open") && (
        <Button kind="danger" disabled={busy || !data} onClick={() => data && confirm(revoking(data))}>
          Revoke…
        </Button>
      )}
    </>
  );
  const note = `${windowText(window)}. Drag the window to see what revoking would withdraw.`;
  return (
    <>
      <PageHead title={titleOf(selector, "preview")} note={note} actions={actions} />
      <Room {...{ selector, activity, window, setWindow, damage, assess }} />
    </>
  );
}

function windowIn({ since, until, strict }: Params): Window | undefined {
  const time = (text = ""): string | null => (/^\d{4}-/.test(text) ? new Date(text).toISOString() : null);
  return since || until ? { since: time(since), until: time(until), strict: strict === "yes" } : undefined;
}

export function PreviewRoom({ selector, params }: { selector: SourceSelector; params: Params }): JSX.Element {
  const activity = useLoad(() => call("incidents.activity", selector));
  return (
    <>
      {!activity.data && <PageHead title={titleOf(selector, "preview")} />}
      <Loaded from={activity}>
        {(data) => <Preview selector={selector} activity={data} first={windowIn(params) ?? recentWindow(data)} />}
      </Loaded>
    </>
  );
}
