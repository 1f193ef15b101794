"use client";

// The React hook. The types are in react.d.ts.

import { useEffect, useMemo, useRef, useSyncExternalStore } from "react";
import { View, watch } from "./jsondrip.js";

// Events that come within this many milliseconds share one render.
const FRAME = 16;

const ABORTED = { type: "verdict", outcome: "stopped", message: "the page stopped reading the answer" };

export function useRelay(url, { headers, withCredentials } = {}) {
  // Headers are often a new object in each render, and that must not restart the answer.
  const latestHeaders = useRef(headers);
  useEffect(() => {
    latestHeaders.current = headers;
  });
  const getHeaders = () => (typeof latestHeaders.current === "function" ? latestHeaders.current() : latestHeaders.current);

  // Each URL has its own store, so no render shows the answer of the URL before.
  const address = url ? String(url) : undefined;
  const store = useMemo(() => newStore(address, getHeaders, withCredentials), [address, withCredentials]);
  useEffect(store.mount, [store]);
  return useSyncExternalStore(store.subscribe, store.getState, store.getState);
}

function newStore(url, getHeaders, withCredentials) {
  const listeners = new Set();
  let reading; // the AbortController of the newest answer
  let state;

  function publish(view, running) {
    const copy = view.copy();
    state = { ...copy, value: copy.document?.value, running, start, abort };
    for (const listener of listeners) listener();
  }

  // Reads an answer in place of any other. open returns the source for watch.
  async function read(open) {
    abort();
    const own = new AbortController();
    reading = own;
    let view = new View();
    let timer;
    const show = () => {
      clearTimeout(timer);
      timer = undefined;
      if (reading === own) publish(view, !view.verdict);
    };
    const showSoon = (changed) => {
      view = changed;
      timer ??= setTimeout(show, FRAME);
    };

    show();
    try {
      await watch(await open(own.signal), showSoon, { signal: own.signal, headers: getHeaders, withCredentials });
    } catch (error) {
      view.apply(own.signal.aborted ? ABORTED : { type: "verdict", outcome: "failed", message: error.message });
    }
    show();
    return view.copy();
  }

  function start(input, init) {
    return read(async (signal) => {
      const headers = new Headers(await getHeaders());
      for (const [name, value] of new Headers(init?.headers)) headers.set(name, value);
      return fetch(input, { method: "POST", ...init, headers, signal });
    });
  }

  function abort() {
    reading?.abort();
  }

  publish(new View(), url !== undefined);
  return {
    getState: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    mount() {
      if (url) read(() => url);
      return abort;
    },
  };
}
