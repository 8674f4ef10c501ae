// The airline's written policy, as functions. Each returns a list in which any text is a problem.
import { departure, get } from "./data.mjs";

/** The policy's "current time". All of the airline's times are in one zone. */
export const NOW = "2024-05-15T15:00:00";
export const BAG_FEE = 50;
export const INSURANCE_FEE = 30;

const FREE_BAGS = {
  regular: { basic_economy: 0, economy: 1, business: 2 },
  silver: { basic_economy: 1, economy: 2, business: 3 },
  gold: { basic_economy: 2, economy: 3, business: 3 },
};
const MOST_METHODS = { certificate: 1, credit_card: 1, gift_card: 3 };

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const sameLeg = (a, b) => a.flight_number === b.flight_number && a.date === b.date;
export const legsThatAre = (db, { flights }, ...statuses) =>
  flights.filter((leg) => statuses.includes(departure(db, leg)?.status));
export const flownLegs = (db, reservation) => legsThatAre(db, reservation, "flying", "landed");

export function seatRules(db, legs, cabin, passengers) {
  return legs.map((leg) => {
    const found = departure(db, leg);
    const name = `${leg.flight_number} on ${leg.date}`;
    if (!found) return `There is no flight ${name}. Search again.`;
    if (found.status !== "available") return `${name} is ${found.status}, and cannot be booked.`;
    const seats = found.available_seats[cabin];
    return seats < passengers && `${name} has ${seats} ${cabin} seats, and ${passengers} are needed.`;
  });
}

export function routeRules(db, legs, { origin, destination, flight_type }) {
  const route = legs.map((leg) => departure(db, leg));
  if (route.includes(undefined)) return [];
  const end = flight_type === "round_trip" ? origin : destination;
  const joined = route.every(
    (leg, i) => leg.origin === (route[i - 1]?.destination ?? origin) && leg.date >= (route[i - 1]?.date ?? ""),
  );
  const arrives = route.some((leg) => leg.destination === destination) && route.at(-1).destination === end;
  const flown = route.map((leg) => `${leg.origin}-${leg.destination}`).join(", ");
  return [
    !(joined && arrives) &&
      `The flights (${flown}) do not make a ${flight_type} trip from ${origin} to ${destination}. The origin, destination and trip type cannot change.`,
  ];
}

export function bagRules({ membership }, { cabin, passengers }, { total_baggages, nonfree_baggages }) {
  const free = FREE_BAGS[membership][cabin] * passengers.length;
  const paid = Math.max(0, total_baggages - free);
  return [nonfree_baggages !== paid && `${free} bags are free on this booking, so nonfree_baggages must be ${paid}.`];
}

export function paymentRules(customer, payments) {
  const methods = payments.map(({ payment_id }) => customer.payment_methods[payment_id]);
  return [
    ...payments.map(({ payment_id, amount }, i) => {
      if (!methods[i]?.source) return `${payment_id} is not in the customer's profile.`;
      return methods[i].amount < amount && `${payment_id} holds $${methods[i].amount}, and $${amount} is needed.`;
    }),
    ...Object.entries(MOST_METHODS).map(
      ([source, most]) =>
        methods.filter((method) => method?.source === source).length > most &&
        `A reservation can use at most ${most} of the kind ${source}.`,
    ),
  ];
}

export const changePaymentRules = (customer, payment_id, amount) =>
  customer.payment_methods[payment_id]?.source === "certificate"
    ? ["A change is paid or refunded with one gift card or credit card, never a certificate."]
    : paymentRules(customer, [{ payment_id, amount }]);

export function cancellationRules(db, reservation) {
  if (flownLegs(db, reservation).length > 0) return ["Part of this trip has been flown. Transfer to a human agent."];
  const hours = (Date.parse(`${NOW}Z`) - Date.parse(`${reservation.created_at}Z`)) / 3_600_000;
  if (hours <= 24 || reservation.cabin === "business" || legsThatAre(db, reservation, "cancelled").length > 0)
    return [];
  // Whether the reason is one that the insurance covers is a judgement of language, and the call carries none.
  return [
    reservation.insurance !== "yes" &&
      `This ${reservation.cabin} trip is uninsured and was booked over 24 hours ago, so it cannot be cancelled.`,
  ];
}

export function compensationRules(db, customer, amount) {
  const due = customer.reservations.flatMap((id) => {
    const reservation = get(db, "reservations", id);
    if (customer.membership === "regular" && reservation.insurance !== "yes" && reservation.cabin !== "business")
      return [];
    const people = reservation.passengers.length;
    return [
      ...(legsThatAre(db, reservation, "cancelled").length > 0 ? [100 * people] : []),
      ...(reservation.changed_after_delay ? [50 * people] : []),
    ];
  });
  if (due.length > 0) return [!due.includes(amount) && `The certificate must be for $${due.join(" or $")}.`];
  return [
    "No certificate is due. It needs a silver or gold member, insurance or business class, and either a cancelled flight or a delayed one whose reservation has been changed or cancelled.",
  ];
}
