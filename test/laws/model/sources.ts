import { under, type World, within } from "./world.js";

const active = (world: World, change) => !change.ended && (change.expires ?? Infinity) > world.now;

/** The policy rule, grant or withdrawal that governs a call. */
export function ruleFor(world: World, scope: string, event) {
  const url = event.args?.url;
  const changes = world.trust.filter((change) => active(world, change)).reverse();
  const fitting = [...changes, ...(world.policy.sources ?? [])]
    .filter((rule) => rule.tool === event.tool && (!rule.scope || within(rule.scope, scope)))
    .filter((rule) => !rule.url || under(rule.url, url));
  const size = (text) => text?.length ?? 0;
  fitting.sort((a, b) => size(b.scope) - size(a.scope) || size(b.url) - size(a.url));
  const [best] = fitting;
  if (!best || best.withdrawal) return undefined;
  if (best.url && event.finalUrl && !under(best.url, event.finalUrl)) return undefined;
  const peers = fitting.filter((rule) => rule.scope === best.scope && rule.url === best.url);
  return peers.find((rule) => !rule.revision || rule.revision === event.revision);
}

const sameSource = (a, b) => a.tool === b.tool && a.scope === b.scope && a.url === b.url;

export function grant(world: World, input) {
  for (const earlier of world.trust.filter((change) => active(world, change) && sameSource(change, input))) {
    if (earlier.withdrawal) {
      const incident = world.incidents.find(({ id }) => id === earlier.withdrawal)!;
      if (!incident.lifted) incident.until ??= world.now;
    }
    if (earlier.withdrawal || earlier.revision === input.revision) earlier.ended = true;
  }
  world.trust.push({ ...input });
}

export function withdraw(world: World, id: string, { since, strict = false, ...selector }: any) {
  for (const earlier of world.trust) if (sameSource(earlier, selector)) earlier.ended = true;
  world.trust.push({ ...selector, withdrawal: id });
  const incident = { id, selector, since: since === "always" ? null : since, until: null, strict, lifted: false };
  world.incidents.push(incident);
  return incident;
}
