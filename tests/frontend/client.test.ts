import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { setImmediate as flushTasks } from "node:timers/promises";
import type { Reply } from "../../frontend/payload.ts";
import { Client, type Request } from "../../frontend/transport/client.ts";
import { installBrowser } from "./browser.ts";

function createClient(context: TestContext) {
  installBrowser("");
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const requests: Request[] = [];
  const connectionStates: boolean[] = [];
  let response: PromiseWithResolvers<Reply>;
  const exchange = (request: Request) => {
    requests.push(request);
    response = Promise.withResolvers();
    return response.promise;
  };
  const ignore = () => {};
  const listener = {
    isPainting: false,
    showPayload: ignore,
    showProgress: ignore,
    showUrl: ignore,
    showConnection: (isConnected: boolean) => connectionStates.push(isConnected),
  };
  const client = new Client({ exchange, ownsPage: false }, listener, new AbortController().signal);
  client.sendEvent({ kind: "first" });
  return {
    client,
    connectionStates,
    listSentKinds: () => requests.map(({ events }) => events.map(({ kind }) => kind).join()),
    /** Settles the request in flight, and then advances the clock. No `reply` is a failure. */
    async respond(reply: Partial<Reply> | undefined, elapsedMs = 0) {
      await flushTasks();
      if (reply) response.resolve({ history: [], ...reply } as Reply);
      else response.reject(new Error("offline"));
      await flushTasks();
      context.mock.timers.tick(elapsedMs);
      await flushTasks();
    },
  };
}

test("a failed request is retried after a delay until it is acknowledged", async (context) => {
  const { client, connectionStates, listSentKinds, respond } = createClient(context);
  client.start();
  await respond(undefined, 999);
  assert.deepEqual(listSentKinds(), ["first"]);
  context.mock.timers.tick(1);
  await respond({ appliedCount: 1 });
  assert.deepEqual(listSentKinds(), ["first", "first", "open_url"]);
  assert.deepEqual(connectionStates, [false, true]);
});

test("one request is in flight, and a drag sends only its latest value", async (context) => {
  const { client, listSentKinds, respond } = createClient(context);
  await flushTasks();
  for (const kind of ["drag1", "drag2"]) client.sendEvent({ kind, source: "γ", isDragging: true });
  client.sendEvent({ kind: "other" });
  await flushTasks();
  assert.deepEqual(listSentKinds(), ["first"]);
  await respond({ appliedCount: 1 });
  assert.deepEqual(listSentKinds(), ["first", "drag2,other"]);
});

test("polling continues only while a job is running", async (context) => {
  const { listSentKinds, respond } = createClient(context);
  await respond({ appliedCount: 1 });
  await respond({ appliedCount: 2, progress: { pollDelayMs: 40 } as Reply["progress"] }, 40);
  await respond({ appliedCount: 2 }, 5000);
  assert.deepEqual(listSentKinds(), ["first", "open_url", ""]);
});
