// Tests the ES module without a browser. clients_test.go runs it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { View, watch } from "../../relay/jsondrip.js";

const patch = (ops, fields) => ({ type: "patch", part: 0, index: 0, ops, ...fields });
const add = (path, value) => ({ op: "add", path, value });
const append = (path, value) => ({ op: "append", path, value });
const nests = (value) => typeof value === "object" && value !== null;
const below = (path, key) => `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;

function viewOf(...events) {
  const view = new View();
  for (const event of events) view.apply(event);
  return view;
}

// Returns a seeded function that gives a whole number below n.
function newRandom(seed) {
  return (n) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return (seed >>> 16) % n;
  };
}

function randomValue(random, depth) {
  const keys = ["a", "b", "", "a/b~", "__proto__", "constructor", "length", "value"];
  const items = () => Array.from({ length: random(5) }, () => randomValue(random, depth - 1));
  switch (depth > 2 ? 3 + random(2) : random(depth > 0 ? 5 : 3)) {
    case 0: return random(100);
    case 1: return null;
    case 2: return "麻婆豆腐".slice(random(5));
    case 3: return items();
    default: return Object.fromEntries(items().map((item) => [keys[random(keys.length)], item]));
  }
}

function* operations(path, value) {
  if (nests(value)) {
    yield add(path, Array.isArray(value) ? [] : {});
    for (const [key, member] of Object.entries(value)) yield* operations(below(path, key), member);
  } else if (typeof value === "string") {
    yield add(path, "");
    for (const letter of value) yield append(path, letter);
  } else {
    yield add(path, value);
  }
}

function assertShared(old, next) {
  if (!nests(old) || !nests(next)) return;
  assert.equal(old === next, isDeepStrictEqual(old, next));
  for (const key of Object.keys(old)) assertShared(old[key], next[key]);
}

test("what was read never changes, and only what changed is new", () => {
  for (let seed = 1; seed <= 500; seed++) {
    const random = newRandom(seed);
    const whole = randomValue(random, 4);
    const view = new View();
    const kept = []; // each value that was read, with its JSON at the time
    const keep = (value) => kept.push([value, JSON.stringify(value)]);
    let last;
    for (const operation of operations("", whole)) {
      keep(operation);
      view.apply(patch([operation]));
      const doc = view.document;
      switch (random(6)) {
        case 0: // The page reads all of it.
          assertShared(last, doc.value);
          last = doc.value;
          keep(last);
          break;
        case 1: // The page reads a value on the growing path.
          keep(doc.get(operation.path.split("/").slice(0, 1 + random(4)).join("/")));
          break;
        case 2:
          keep(view.copy());
          break;
        case 3: // The page reconnects.
          view.apply({ type: "snapshot", version: 1, restarts: 0, documents: JSON.parse(JSON.stringify(view.documents)) });
      }
    }
    assert.deepEqual(view.document.value, whole, `seed ${seed}`);
    for (const [value, json] of kept) assert.equal(JSON.stringify(value), json, `seed ${seed}`);
  }
});

test("a value that is replaced whole keeps its unchanged parts", () => {
  const view = viewOf(patch([add("", { list: [{ a: 1 }, { b: "x" }] })]));
  const before = view.document.value;
  view.apply(patch([{ op: "replace", path: "/list", value: [{ a: 1 }, { b: "xy" }] }]));
  assert.deepEqual(view.document.value, { list: [{ a: 1 }, { b: "xy" }] });
  assertShared(before, view.document.value);
});

test("a list that the page does not read is not copied", (t) => {
  const view = viewOf(patch([add("", { title: "T", head: {}, list: [] })]));
  const { slice } = Array.prototype;
  let copies = 0;
  t.after(() => (Array.prototype.slice = slice));
  Array.prototype.slice = function (...args) {
    if (nests(this[0])) copies++;
    return slice.apply(this, args);
  };
  for (let i = 0; i < 100; i++) {
    view.apply(patch([add(`/list/${i}`, { text: "" }), append(`/list/${i}/text`, "x")]));
    for (const path of ["/title", "/head", `/list/${i}`]) view.document.get(path);
    view.document.state("/list");
  }
  assert.equal(copies, 0);

  view.document.get("/list");
  view.apply(patch([add("/list/100", {}), add("/list/101", {})]));
  assert.equal(copies, 1);
});

test("a copy keeps the documents that no event has touched", () => {
  const call = { part: 1, tool: { id: "1", name: "cook" }, outcome: "complete" };
  const view = viewOf(patch([add("", {})], call), patch([add("", "a")], { open: "" }));
  const before = view.copy();
  view.apply(patch([append("", "b")], { closed: [""] }));
  const after = view.copy();
  assert.equal(after.calls, before.calls);
  assert.equal(after.documents[1], after.document);
  assert.deepEqual([before, after].map(({ document }) => [document.value, document.state("")]), [["a", "open"], ["ab", "closed"]]);
});

test("a page that keeps, clones or wraps a document sees it grow", () => {
  const view = viewOf(patch([add("", { title: "a" })]));
  const [doc, documents] = [view.document, view.documents];
  const reactive = (value) => (nests(value) ? new Proxy(value, { get: (...args) => reactive(Reflect.get(...args)) }) : value);
  view.apply(patch([append("/title", "b")]));
  for (const value of [doc.value, documents[0].value, structuredClone(view).documents[0].value, { ...doc }.value]) {
    assert.deepEqual(value, { title: "ab" });
  }
  assert.equal(reactive(view).document.get("/title"), "ab");
});

// Makes every pause short, and returns the list of their real lengths.
function skipPauses(t) {
  const pauses = [];
  t.mock.method(globalThis, "setTimeout", (end, milliseconds) => {
    pauses.push(milliseconds);
    setImmediate(end);
  });
  return pauses;
}

test("watch backs off, and gives up after 60 reconnects in a row", async (t) => {
  const pauses = skipPauses(t);
  t.mock.method(Math, "random", () => 0);
  t.mock.method(globalThis, "fetch", async () => new Response("", { status: 503 }));
  const { verdict } = await watch("http://localhost/answer");
  assert.deepEqual(verdict, { outcome: "failed", message: "the server answered with status 503" });
  assert.deepEqual(pauses, [500, 1000, ...Array(58).fill(2000)]);
});

test("wherever a connection breaks, watch resumes after the last whole event", async (t) => {
  skipPauses(t);
  const events = [patch([add("", "麻")]), patch([append("", "婆")]), { type: "verdict", outcome: "complete" }];
  const bytesAfter = (id) => Buffer.from(events.map((event, i) => `id: ${i + 1}\ndata: ${JSON.stringify(event)}\n\n`).slice(id).join(""));
  let cut;
  t.mock.method(globalThis, "fetch", async ({ headers }) => {
    const id = headers.get("Last-Event-ID");
    const body = id === null ? bytesAfter(0).subarray(0, cut) : bytesAfter(Number(id) || 0);
    return new Response(body, { headers: { "Content-Type": "text/event-stream" } });
  });
  for (cut = 0; cut < bytesAfter(0).length; cut++) {
    const view = await watch("http://localhost/answer");
    assert.deepEqual([view.document.value, view.verdict.outcome], ["麻婆", "complete"], `cut at ${cut}`);
  }
});
