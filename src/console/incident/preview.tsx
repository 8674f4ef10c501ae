import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Activity, IncidentPreview, SourceSelector } from "../../api/incidents.js";
import { messageOf } from "../../core/errors.js";
import { call } from "../api.js";
import type { Bounds } from "../charts/timeline.js";
import { windowText } from "../format.js";
import { useLoad } from "../load.js";
import { href, type Params } from "../route.js";
import { useSession } from "../session.js";
import { Button, PageHead } from "../ui/parts.js";
import { Loaded, Notice } from "../ui/states.js";
import { revoking } from "./changes.js";
import { Exports } from "./exports.js";
import { type Detail, RECORDS_SHOWN, Room, titleOf } from "./room.js";
import { parseBounds, recentWindow, type Window } from "./window.js";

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
  const [isInvalid, setInvalid] = useState(false);
  const assess = (options: Detail): Promise<IncidentPreview> =>
    call("incidents.preview", { ...selector, ...window, ...options });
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
        <Button kind="danger" disabled={busy || !data || isInvalid} onClick={() => data && confirm(revoking(data))}>
          Revoke…
        </Button>
      )}
    </>
  );
  const note = `${windowText(window)}. Drag the window to see what revoking would withdraw.`;
  return (
    <>
      <PageHead title={titleOf(selector, "preview")} note={note} actions={actions} />
      <Room
        selector={selector}
        activity={activity}
        window={window}
        setWindow={setWindow}
        onInvalid={setInvalid}
        damage={damage}
        assess={assess}
      />
    </>
  );
}

/** The ends that an address gives, or what is wrong with them. */
function boundsIn({ since, until }: Params): { bounds?: Bounds; error?: string } {
  try {
    return since || until ? { bounds: parseBounds({ since, until }) } : {};
  } catch (error) {
    return { error: messageOf(error) };
  }
}

export function PreviewRoom({ selector, params }: { selector: SourceSelector; params: Params }): JSX.Element {
  const activity = useLoad(() => call("incidents.activity", selector));
  const { bounds, error } = useMemo(() => boundsIn(params), [params]);
  const firstWindow = (data: Activity): Window => ({
    ...recentWindow(data),
    ...bounds,
    strict: params.strict === "yes",
  });
  return (
    <>
      {(!activity.data || error) && <PageHead title={titleOf(selector, "preview")} />}
      {error ? (
        <Notice tone="bad">
          <span class="grow">The address has no usable window. {error}</span>
          <a class="button" href={href("incidents", selector as Params)}>
            Choose one
          </a>
        </Notice>
      ) : (
        <Loaded from={activity}>
          {(data) => <Preview selector={selector} activity={data} first={firstWindow(data)} />}
        </Loaded>
      )}
    </>
  );
}
