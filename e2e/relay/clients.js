// Runs in the browser. Each exported function reads one answer with a real client, and
// returns what a user would have in front of them at the end.

import { HttpAgent } from "@ag-ui/client";
import * as sdk6 from "ai-sdk-6-react";
import * as sdk7 from "@ai-sdk/react";
import { createElement, useEffect } from "react";
import { createRoot } from "react-dom/client";
import { z } from "zod";
import { View, watch } from "../../relay/jsondrip.js";

// mount renders a component, until that calls its argument with a result.
function mount(component) {
  return new Promise((resolve) => createRoot(document.createElement("div")).render(createElement(() => component(resolve))));
}

export function useObject(api) {
  const values = new Set();
  let finished;
  return mount((resolve) => {
    const { submit, object, error, isLoading } = sdk7.experimental_useObject({
      api,
      schema: z.looseObject({}),
      onFinish: (result) => (finished = result),
    });
    useEffect(() => void submit({}), []);
    if (object) values.add(JSON.stringify(object));
    useEffect(() => {
      const timer = setTimeout(() => {
        if (isLoading || !(error || finished)) return;
        resolve({ value: JSON.stringify(object), failed: Boolean(error), streamed: values.size > 2 });
      }, 50);
      return () => clearTimeout(timer);
    });
    return null;
  });
}

// A hook with the default transport posts to /api/chat, so the question names the case.
function chat({ useChat }, question) {
  const ran = [];
  const shown = new Set();
  return mount((resolve) => {
    const { sendMessage, messages, status, error } = useChat({
      onToolCall: ({ toolCall }) => void ran.push(JSON.stringify(toolCall.input)),
    });
    useEffect(() => void sendMessage({ text: question }), []);
    const parts = messages.slice(1).flatMap((message) => message.parts.filter((part) => part.type !== "step-start").map(describe));
    shown.add(parts.join());
    useEffect(() => {
      if (messages.length < 2 || (status !== "ready" && status !== "error")) return;
      resolve({ parts, ran, status, outcome: messages.at(-1).metadata?.verdict.outcome, error: error?.message.slice(0, 22), streamed: shown.size > 3 });
    });
    return null;
  });
}

function describe(part) {
  if (part.type.startsWith("tool-")) return `${part.type} ${part.state} ${JSON.stringify(part.input ?? part.rawInput)}`;
  return `${part.type} ${part.text ?? JSON.stringify(part.data)}`;
}

export const useChat6 = (question) => chat(sdk6, question);
export const useChat7 = (question) => chat(sdk7, question);

// The result is the state, then each message and its calls, and last any outcome of the run.
export async function agui(url) {
  const agent = new HttpAgent({ url });
  const outcomes = [];
  await agent.runAgent({}, { onRunFinishedEvent: ({ event }) => void (event.outcome && outcomes.push(event.outcome.type)) });
  const calls = (message) => (message.toolCalls ?? []).map((call) => `${call.function.name} ${call.function.arguments}`);
  return [JSON.stringify(agent.state), ...agent.messages.flatMap((message) => [message.content, ...calls(message)]), ...outcomes];
}

function summary(view, updates) {
  const calls = view.calls.map((call) => `${call.tool.name} ${JSON.stringify(call.value)}`);
  return { value: JSON.stringify(view.document?.value), prose: view.prose, calls, outcome: view.verdict.outcome, streamed: updates > 2 };
}

// countUpdates tells how many times events came after a wait, and so were not buffered.
function countUpdates() {
  let last = -Infinity;
  const counter = () => {
    counter.count += performance.now() - last > 2;
    last = performance.now();
  };
  counter.count = 0;
  return counter;
}

export async function fetched(url) {
  const updates = countUpdates();
  return summary(await watch(await fetch(url, { method: "POST" }), updates), updates.count);
}

// webSocket asks the server to stop when the answer has stalled, as a user would.
export function webSocket(path) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(`ws://${location.host}/ws/${path}`);
    const view = new View();
    let updates = 0;
    socket.onerror = () => reject(new Error("the WebSocket failed"));
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      view.apply(event);
      updates++;
      if (event.type === "heartbeat" && path === "stalled" && view.document?.get("/steps/1") === "Sim") socket.send("stop");
      if (view.verdict) resolve(summary(view, updates));
    };
  });
}
