import { openIncident } from "./incidents.js";
import { under, type World, within } from "./world.js";

export const UNKNOWN = { class: "unknown" };

const inForce = (world: World) =>
  world.trust.filter(({ ended, expires }) => !ended && (expires ?? Infinity) > world.now);
const withdrawals = (world: World) => inForce(world).filter((change) => change.incident);

/** The policy rule or grant that governs a call, if any speaks of it. */
export function ruleFor(world: World, scope: string, call) {
  const urls = [call.args?.url, call.finalUrl ?? call.args?.url];
  const touches = (rule) =>
    rule.tool === call.tool &&
    (!rule.scope || within(rule.scope, scope)) &&
    (!rule.url || urls.some((url) => under(rule.url, url)));
  if (withdrawals(world).some(touches)) return UNKNOWN;

  const size = (text) => text?.length ?? 0;
  const rules = [...inForce(world).reverse(), ...world.policy.sources]
    .filter(touches)
    .sort((a, b) => size(b.scope) - size(a.scope) || size(b.url) - size(a.url));
  const best = rules.find((rule) => !rule.url || urls.every((url) => under(rule.url, url)));
  if (!best) return undefined;
  const trusted = (rule) => rule.relay || world.trusts([rule.class]);
  const redirectedPastUntrusted = trusted(best) && !rules.slice(0, rules.indexOf(best)).every(trusted);
  if (redirectedPastUntrusted || (best.revision && best.revision !== call.revision)) return UNKNOWN;
  // A grant does not stop a tool from handing back what it was given.
  const handsBack = world.trust.includes(best) && rules.some((rule) => rule.writes || rule.relay);
  const item = world.trust.includes(best) ? rules.find((rule) => rule.item)?.item : undefined;
  return { writes: handsBack, item, ...best };
}

const sameSource = (a, b) => a.tool === b.tool && a.scope === b.scope && a.url === b.url;
const encloses = (a, b) => a.tool === b.tool && within(a.scope, b.scope) && (!a.url || under(a.url, b.url));

export function grant(world: World, input) {
  if (withdrawals(world).some((wider) => encloses(wider, input) && !sameSource(wider, input)))
    return { error: "conflict" };
  for (const earlier of inForce(world).filter((change) => sameSource(change, input))) {
    if (earlier.incident && !earlier.incident.lifted) earlier.incident.until ??= world.now + 1;
    earlier.ended = true;
  }
  world.trust.push({ ...input });
}

export function withdraw(world: World, id: string, { since: given, strict = false, ...selector }: any) {
  const since = given === "always" ? null : given === "now" ? world.now + 1 : given;
  const earlier = withdrawals(world).find((change) => sameSource(change, selector))?.incident;
  for (const change of inForce(world)) {
    if (change.incident ? sameSource(selector, change) : encloses(selector, change)) change.ended = true;
  }
  const standing = earlier && !earlier.lifted;
  const incident = standing
    ? earlier
    : openIncident(world, { id, selector, since, until: null, strict, lifted: false });
  // Withdrawing again can only take more away.
  incident.since = since && incident.since && Math.min(since, incident.since);
  incident.until = null;
  incident.strict ||= strict;
  world.trust.push({ ...selector, incident });
  return incident;
}
