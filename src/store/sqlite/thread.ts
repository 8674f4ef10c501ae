import { once } from "node:events";
import { Worker } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { driverFile } from "./driver.js";

/** A connection for statements that take long. One runs at a time. */
export interface SlowConnection {
  /** The first row, if the statement gives any. */
  run(statement: string): Promise<unknown>;
  close(): Promise<void>;
}

type Answer = { row?: unknown; failure?: { code: string; message: string } };

/** Text, since a bundler would not take a file along. It is valid as a script and as a module. */
const THREAD = `
  Promise.all([import("node:worker_threads"), import("node:module")]).then(([threads, { createRequire }]) => {
    const { driver, file, options } = threads.workerData;
    const port = threads.parentPort;
    const database = new (createRequire(driver)(driver))(file, options);
    port.on("message", (text) => {
      if (text === null) {
        database.close();
        return port.close();
      }
      try {
        const statement = database.prepare(text);
        port.postMessage({ row: statement.reader ? statement.get() : statement.run() });
      } catch ({ code, message }) {
        port.postMessage({ failure: { code, message } });
      }
    });
    port.postMessage({});
  });`;

async function onThread(driver: string, file: string, options: Sqlite.Options): Promise<SlowConnection> {
  const worker = new Worker(THREAD, { eval: true, workerData: { driver, file, options }, execArgv: [] });
  const exited = new Promise((resolve) => worker.once("exit", resolve));
  await once(worker, "message");
  return {
    async run(statement) {
      worker.postMessage(statement);
      const [{ row, failure }] = (await once(worker, "message")) as [Answer];
      if (failure) throw Object.assign(new Error(failure.message), { code: failure.code });
      return row;
    },
    async close() {
      worker.postMessage(null);
      await exited;
    },
  };
}

function onThisThread(file: string): SlowConnection {
  const database = new Sqlite(file, { timeout: 0, fileMustExist: true });
  return {
    async run(text) {
      const statement = database.prepare(text);
      return statement.reader ? statement.get() : statement.run();
    },
    close: async () => void database.close(),
  };
}

/** On a thread of its own, so that the event loop goes on. Where none can be started, the work is still done. */
export async function connectForSlowWork(file: string): Promise<SlowConnection> {
  const driver = driverFile();
  // Writers wait while a checkpoint waits for readers, so each try is short.
  const options = { timeout: 50, fileMustExist: true };
  const threaded = driver && (await onThread(driver, file, options).catch(() => undefined));
  return threaded || onThisThread(file);
}
