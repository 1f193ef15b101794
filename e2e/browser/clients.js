// Runs in the browser. Each function reads one response with a client, and returns
// the value that it ended with, as JSON, and the error that it reported.

import { HttpAgent } from "@ag-ui/client";
import { experimental_useObject } from "@ai-sdk/react";
import { createElement, useEffect } from "react";
import { createRoot } from "react-dom/client";
import { z } from "zod";

export async function agui(url) {
  const agent = new HttpAgent({ url });
  const seen = { updates: 0 };
  console.warn = (message) => (seen.error = message); // That is all it does about a patch that fails.
  await agent.runAgent({}, {
    onStateChanged: () => void seen.updates++,
    onRunErrorEvent: ({ event }) => void (seen.error = event.code),
  });
  return { ...seen, value: JSON.stringify(agent.state) };
}

export function useObject(api) {
  return new Promise((resolve) => {
    let updates = 0;
    function Consumer() {
      const { submit, object } = experimental_useObject({
        api,
        schema: z.looseObject({}),
        onFinish: ({ object, error }) => resolve({ updates, value: JSON.stringify(object), error: error?.name }),
        onError: () => resolve({ updates, error: "onError" }),
      });
      useEffect(() => void submit({}), []);
      useEffect(() => void updates++, [object]);
      return null;
    }
    createRoot(document.createElement("div")).render(createElement(Consumer));
  });
}

async function ownModule(source) {
  const { watch } = await import("/jsondrip.js");
  let updates = 0;
  const { documents, document, verdict } = await watch(source, () => updates++);
  return {
    updates,
    value: documents.map((doc) => JSON.stringify(doc.value)).join("\n"),
    error: "polluted" in {} ? "polluted" : verdict.outcome === "complete" ? undefined : verdict.outcome,
    states: ["", "/title", "/steps", "/steps/0", "/steps/1", "/steps/length", "/toString"].map((path) => document?.state(path)).join(" "),
  };
}

export const byURL = ownModule;
export const fetched = async (url) => ownModule(await fetch(url, { method: "POST" }));

// Follows a hub's generation. The URL's fragment names the options, as in "#token".
export async function subscribe(address) {
  const { watch } = await import("/jsondrip.js");
  const [url, kind] = address.split("#");
  const controller = new AbortController();
  let [reconnects, snapshots, tokens] = [0, 0, 0];
  document.cookie = "user=good";
  const options = {
    token: { headers: { Authorization: "Bearer good" } },
    renewed: { headers: async () => ({ Authorization: `Bearer good ${++tokens}` }) },
    wrong: { headers: { Authorization: "Bearer wrong" } },
    cookies: { withCredentials: true },
    abort: { signal: controller.signal },
  }[kind];
  function onReconnect() {
    reconnects++;
    controller.abort();
  }
  try {
    const view = await watch(url, (_, event) => (snapshots += event.type === "snapshot"), { ...options, onReconnect });
    return { ...view.verdict, value: JSON.stringify(view.document?.value), reconnects, snapshots };
  } catch (error) {
    return { message: error.name, reconnects, snapshots };
  }
}
