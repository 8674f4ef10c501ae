import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";

/** Reads the airline's files once, and returns a function that makes a fresh copy of its database. */
export function loadAirline(folder) {
  const db = new Database(":memory:");
  db.exec("CREATE TABLE documents (kind TEXT, id TEXT, body TEXT, PRIMARY KEY (kind, id))");
  for (const kind of ["users", "reservations", "flights"]) {
    const documents = JSON.parse(new TextDecoder().decode(readFileSync(join(folder, `${kind}.json`))));
    for (const [id, document] of Object.entries(documents)) put(db, kind, id, document);
  }
  const image = db.serialize();
  db.close();
  return () => new Database(image);
}

export function get(db, kind, id) {
  const body = db.prepare("SELECT body FROM documents WHERE kind = ? AND id = ?").pluck().get(kind, id);
  return body && JSON.parse(body);
}

export const put = (db, kind, id, document) =>
  db.prepare("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)").run(kind, id, JSON.stringify(document));

/** One flight on one day, or `undefined` if it does not run then. */
export function departure(db, { flight_number, date }) {
  const flight = get(db, "flights", flight_number);
  const day = flight?.dates[date];
  return day && { flight_number, date, origin: flight.origin, destination: flight.destination, ...day };
}

export function takeSeats(db, legs, cabin, seats) {
  for (const { flight_number, date } of legs) {
    const flight = get(db, "flights", flight_number);
    if (!flight?.dates[date]?.available_seats) continue;
    flight.dates[date].available_seats[cabin] -= seats;
    put(db, "flights", flight_number, flight);
  }
}

/** A negative amount is a refund. */
export function charge(db, reservation, payment_id, amount) {
  if (amount === 0) return;
  const customer = get(db, "users", reservation.user_id);
  const method = customer.payment_methods[payment_id];
  if (method.source === "gift_card") method.amount -= amount;
  // What is left of a certificate is not refundable.
  if (method.source === "certificate") delete customer.payment_methods[payment_id];
  put(db, "users", reservation.user_id, customer);
  reservation.payment_history.push({ payment_id, amount });
}
