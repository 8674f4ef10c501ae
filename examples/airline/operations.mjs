import { defineOperation } from "agent-custody";
import * as z from "zod";
import { charge, departure, get, put, takeSeats } from "./data.mjs";
import * as rules from "./rules.mjs";

const cabin = z.enum(["basic_economy", "economy", "business"]);
// The search tools return these three with each leg, and a model may hand them back. The airline's data decides them.
const echoed = { origin: z.string().optional(), destination: z.string().optional(), price: z.number().optional() };
const flights = z.array(z.object({ flight_number: z.string(), date: z.iso.date(), ...echoed })).min(1);
const passengers = z
  .array(z.object({ first_name: z.string(), last_name: z.string(), dob: z.iso.date() }))
  .min(1)
  .max(5);
const bags = { total_baggages: z.int().min(0), nonfree_baggages: z.int().min(0) };
const GIVEN = ["user", "application"];

const notTheirs = (id) => `${id} does not exist, or is not this customer's.`;
const fare = (legs, people) => people.length * rules.sum(legs.map(({ price }) => price));

function priced(tx, leg, inCabin) {
  const { origin, destination, prices } = departure(tx, leg) ?? {};
  return {
    origin,
    destination,
    flight_number: leg.flight_number,
    date: leg.date,
    price: prices?.[inCabin] ?? Number.NaN,
  };
}

/** Ids follow those of the airline's own API, so that a recorded conversation can refer to a booking that it made. */
function newReservationId(tx) {
  for (let i = 0; ; i++) {
    const id = `HATHA${"TUV"[i] ?? i}`;
    if (!get(tx, "reservations", id)) return id;
  }
}

const book = defineOperation({
  name: "book_reservation",
  description: "Book a trip for up to five passengers.",
  schema: z.object({
    user_id: z.string(),
    origin: z.string(),
    destination: z.string(),
    flight_type: z.enum(["one_way", "round_trip"]),
    cabin,
    flights,
    passengers,
    payment_methods: z.array(z.object({ payment_id: z.string(), amount: z.number().min(0) })),
    ...bags,
    insurance: z.enum(["yes", "no"]),
  }),
  witnessed: { user_id: GIVEN, "payment_methods.*.payment_id": GIVEN },
  validate: ({ payment_methods }) => [
    new Set(payment_methods.map(({ payment_id }) => payment_id)).size < payment_methods.length &&
      "Name each payment method once.",
  ],
  check(input, { tx, user }) {
    const customer = input.user_id === user && get(tx, "users", user);
    if (!customer) return notTheirs(input.user_id);
    const total =
      fare(
        input.flights.map((leg) => priced(tx, leg, input.cabin)),
        input.passengers,
      ) +
      rules.BAG_FEE * input.nonfree_baggages +
      (input.insurance === "yes" ? rules.INSURANCE_FEE * input.passengers.length : 0);
    const paid = rules.sum(input.payment_methods.map(({ amount }) => amount));
    return [
      ...rules.seatRules(tx, input.flights, input.cabin, input.passengers.length),
      ...rules.routeRules(tx, input.flights, input),
      ...rules.bagRules(customer, input, input),
      ...rules.paymentRules(customer, input.payment_methods),
      Math.abs(total - paid) >= 0.005 && `The total is $${total}, and the payments add up to $${paid}.`,
    ];
  },
  apply({ payment_methods, ...trip }, { tx, user }) {
    const reservation_id = newReservationId(tx);
    const legs = trip.flights.map((leg) => priced(tx, leg, trip.cabin));
    const after = { reservation_id, ...trip, flights: legs, payment_history: [], created_at: rules.NOW };
    for (const { payment_id, amount } of payment_methods) charge(tx, after, payment_id, amount);
    takeSeats(tx, legs, trip.cabin, trip.passengers.length);
    const customer = get(tx, "users", user);
    put(tx, "users", user, { ...customer, reservations: [...customer.reservations, reservation_id] });
    put(tx, "reservations", reservation_id, after);
    return { after, result: after };
  },
});

/** An operation on one of the customer's own reservations. `change` edits the reservation in place. */
const onReservation = ({ fields, check, change, ...rest }) =>
  defineOperation({
    ...rest,
    schema: z.object({ reservation_id: z.string(), ...fields }),
    witnessed: { reservation_id: GIVEN, ...(fields.payment_id && { payment_id: GIVEN }) },
    check(input, { tx, user }) {
      const reservation = get(tx, "reservations", input.reservation_id);
      if (!reservation || reservation.user_id !== user) return notTheirs(input.reservation_id);
      if (reservation.status === "cancelled") return `${input.reservation_id} has been cancelled.`;
      return check(input, { tx, reservation, customer: get(tx, "users", user) });
    },
    apply(input, { tx }) {
      const before = get(tx, "reservations", input.reservation_id);
      const after = structuredClone(before);
      change(input, { tx, reservation: after });
      put(tx, "reservations", input.reservation_id, after);
      return { before, after, result: after };
    },
  });

/** Legs that are kept in the same cabin keep their price. */
function rebooking(tx, reservation, input) {
  const kept = (leg) => input.cabin === reservation.cabin && reservation.flights.find((old) => rules.sameLeg(old, leg));
  const legs = input.flights.map((leg) => kept(leg) || priced(tx, leg, input.cabin));
  const cost = fare(legs, reservation.passengers) - fare(reservation.flights, reservation.passengers);
  return { legs, cost, added: input.flights.filter((leg) => !kept(leg)) };
}

function giveUpSeats(tx, reservation, legs) {
  if (rules.legsThatAre(tx, reservation, "delayed").length > 0) reservation.changed_after_delay = true;
  takeSeats(tx, legs, reservation.cabin, -reservation.passengers.length);
}

const changeFlights = onReservation({
  name: "update_reservation_flights",
  description: "Change a reservation's flights or cabin. List every leg, those that stay too.",
  fields: { cabin, flights, payment_id: z.string() },
  check(input, { tx, reservation, customer }) {
    const { cost, added } = rebooking(tx, reservation, input);
    const listed = (leg) => input.flights.some((each) => rules.sameLeg(each, leg));
    const rerouted = input.flights.length !== reservation.flights.length || !reservation.flights.every(listed);
    return [
      rerouted && reservation.cabin === "basic_economy" && "Basic economy flights cannot be modified.",
      !rules.flownLegs(tx, reservation).every(listed) && "A leg that has been flown cannot be replaced.",
      ...(rerouted ? rules.routeRules(tx, input.flights, reservation) : []),
      ...rules.seatRules(tx, added, input.cabin, reservation.passengers.length),
      ...rules.changePaymentRules(customer, input.payment_id, cost),
    ];
  },
  change(input, { tx, reservation }) {
    const { legs, cost, added } = rebooking(tx, reservation, input);
    giveUpSeats(
      tx,
      reservation,
      reservation.flights.filter((leg) => !legs.includes(leg)),
    );
    takeSeats(tx, added, input.cabin, reservation.passengers.length);
    charge(tx, reservation, input.payment_id, cost);
    Object.assign(reservation, { cabin: input.cabin, flights: legs });
  },
});

const bagCost = (input, reservation) =>
  rules.BAG_FEE * Math.max(0, input.nonfree_baggages - reservation.nonfree_baggages);

const addBags = onReservation({
  name: "update_reservation_baggages",
  description: "Add checked bags to a reservation.",
  fields: { ...bags, payment_id: z.string() },
  check: (input, { reservation, customer }) => [
    input.total_baggages < reservation.total_baggages && "Checked bags can be added, but not removed.",
    ...rules.bagRules(customer, reservation, input),
    ...rules.changePaymentRules(customer, input.payment_id, bagCost(input, reservation)),
  ],
  change(input, { tx, reservation }) {
    charge(tx, reservation, input.payment_id, bagCost(input, reservation));
    Object.assign(reservation, { total_baggages: input.total_baggages, nonfree_baggages: input.nonfree_baggages });
  },
});

const changePassengers = onReservation({
  name: "update_reservation_passengers",
  description: "Change who flies on a reservation.",
  fields: { passengers },
  check: (input, { reservation }) => [
    input.passengers.length !== reservation.passengers.length && "The number of passengers cannot change.",
  ],
  change: (input, { reservation }) => Object.assign(reservation, { passengers: input.passengers }),
});

const cancel = onReservation({
  name: "cancel_reservation",
  description: "Cancel a whole trip, and refund it to the original payment methods.",
  fields: {},
  check: (_input, { tx, reservation }) => rules.cancellationRules(tx, reservation),
  change(_input, { tx, reservation }) {
    giveUpSeats(tx, reservation, reservation.flights);
    // The money arrives days later, so no balance rises now.
    reservation.payment_history.push(...reservation.payment_history.map((paid) => ({ ...paid, amount: -paid.amount })));
    reservation.status = "cancelled";
  },
});

const sendCertificate = defineOperation({
  name: "send_certificate",
  description: "Give a travel certificate for a cancelled or delayed flight.",
  schema: z.object({ user_id: z.string(), amount: z.number().positive() }),
  witnessed: { user_id: GIVEN },
  check({ user_id, amount }, { tx, user }) {
    const customer = user_id === user && get(tx, "users", user);
    return customer ? rules.compensationRules(tx, customer, amount) : notTheirs(user_id);
  },
  apply({ user_id, amount }, { tx, key }) {
    const customer = get(tx, "users", user_id);
    const after = { source: "certificate", amount, id: `certificate_${key.slice(0, 8)}` };
    customer.payment_methods[after.id] = after;
    put(tx, "users", user_id, customer);
    return { after, result: after };
  },
});

export const operations = [book, changeFlights, addBags, changePassengers, cancel, sendCertificate];
