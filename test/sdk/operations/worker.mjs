// Applies one plan, and is killed at the named point if one is given.
import * as custody from "agent-custody";
import { openBank } from "./bank.mjs";

const { store, place, chat, steps, killAt } = JSON.parse(process.argv[2]);
const bank = openBank(custody, place);
const reach = (point) => point === killAt && process.kill(process.pid, "SIGKILL");
let planned = false;
const host = {
  ...bank.host,
  async transaction(work) {
    if (planned) reach("after the intent");
    const result = await bank.host.transaction(work);
    reach("after the host's commit");
    return result;
  },
  record(...args) {
    reach("inside the host's transaction");
    return bank.host.record(...args);
  },
};
const handle = await custody.openCustody({ ...store, operations: bank.operations, host });
const plan = await handle.conversation(chat).plan(steps);
planned = true;
console.log(JSON.stringify(await plan.apply()));
await handle.close();
await bank.close();
