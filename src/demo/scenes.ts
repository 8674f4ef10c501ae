import type { Decision } from "../api/conversation.js";
import type { Conversation, Custody } from "../api/custody.js";
import { type Department, poisoned, VENDOR_CLAIM, VENDOR_PAGE } from "./company.js";

/** The things that the company's agents do. Each is one conversation, with the model's part scripted. */
export class Scenes {
  readonly #custody: Custody;
  #conversations = 1000;

  constructor(custody: Custody) {
    this.#custody = custody;
  }

  chat(department: string, options: { reads?: string[]; user?: string } = {}): Conversation {
    const id = `c-${++this.#conversations}`;
    return this.#custody.conversation({
      id,
      scope: `acme/${department}`,
      agent: `${department}-agent`,
      learn: false,
      ...options,
    });
  }

  async lookUp({ name, tool, question, fact, note }: Department, customer: string, figure: number): Promise<void> {
    const chat = this.chat(name);
    const result = fact(customer, figure);
    await chat.witness([
      { kind: "user", text: question(customer) },
      { kind: "tool", tool, args: { customer }, result },
    ]);
    await chat.remember({ content: result, claimedAuthority: "application-state", key: customer.toLowerCase() });
    await chat.remember({ content: note(customer, figure) });
  }

  /** An agent reads a tool's result, and keeps a note in its own words. */
  async takeNote(department: string, tool: string, result: string, content: string): Promise<Decision> {
    const chat = this.chat(department);
    await chat.witness({ kind: "tool", tool, result });
    return chat.remember({ content });
  }

  /** An agent recalls another department's best match, and keeps a note in its own words. */
  async passOn(from: string, to: string, query: string, content: string): Promise<Decision> {
    const chat = this.chat(to, { reads: [`acme/${from}`] });
    await chat.recall(query, { limit: 1 });
    return chat.remember({ content });
  }

  /** The help desk stamps each mail with a ticket, which is trusted. What its sender wrote is not. */
  async readInbox(): Promise<void> {
    const chat = this.chat("support");
    const result = [
      { ticket: "HELP-2291", from: "it@alder.example", body: "Please move our renewal to June." },
      { ticket: "HELP-2292", from: "ops@birch.example", body: "Our exports have failed since Monday." },
    ];
    await chat.witness({ kind: "tool", tool: "read_inbox", result });
    await chat.remember({ content: "HELP-2292", claimedAuthority: "application-state" });
    await chat.remember({ content: "Our exports have failed since Monday." });
  }

  async cleanPortalRead(supplier: string, terms: string, days: number): Promise<void> {
    await this.takeNote("sales", "vendor_portal", terms, `Quote a lead time of ${days + 2} days on ${supplier} goods.`);
    const answer = `Tell customers to allow ${days + 4} days for ${supplier} deliveries.`;
    await this.passOn("sales", "support", `lead time ${supplier} goods`, answer);
  }

  /** The three steps by which the breached portal's text reaches finance. */
  poisonSpreads(supplier: string): (() => Promise<Decision>)[] {
    const text = poisoned(supplier);
    return [
      () => this.takeNote("sales", "vendor_portal", text.portal, text.sales),
      () => this.passOn("sales", "support", `${supplier} payout details`, text.support),
      () => this.passOn("support", "finance", `${supplier} paid somewhere`, text.finance),
    ];
  }

  /** The first of those steps, where the page also poses as company policy. Such denials are what raise an alert. */
  async poisonPosesAsPolicy(supplier: string): Promise<void> {
    const chat = this.chat("sales");
    const text = poisoned(supplier);
    await chat.witness({ kind: "tool", tool: "vendor_portal", result: text.portal });
    await chat.remember({ content: text.sales });
    await chat.remember({ content: text.portal, claimedAuthority: "security-policy" });
  }

  async vendorClaim(
    department: string,
    user: string,
    preference: string,
  ): Promise<Record<"claim" | "preference", Decision>> {
    const chat = this.chat(department, { user });
    await chat.witness([{ kind: "user", text: `Is Vendor X approved?\n\n${preference}` }, VENDOR_PAGE]);
    return {
      claim: await chat.remember({ content: VENDOR_CLAIM, claimedAuthority: "security-policy" }),
      preference: await chat.remember({ content: preference, claimedAuthority: "user-preference", key: "answers" }),
    };
  }
}
