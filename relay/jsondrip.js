// Applies the events of jsondrip's relay. The types are in jsondrip.d.ts.

const VERSION = 1;

// The pause before a reconnect doubles from the first to the longest, in milliseconds.
// With this many reconnects in a row, a server has about a minute and a half to come back.
const FIRST_PAUSE = 500;
const LONGEST_PAUSE = 2000;
const MAX_RECONNECTS = 60;

const keysOf = (path) =>
  path.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

const nests = (value) => typeof value === "object" && value !== null;
const shallowCopy = (container) => (Array.isArray(container) ? container.slice() : { ...container });

// Only own members count, so that "__proto__" and "constructor" are keys like any other.
function member(parent, key) {
  const holds = nests(parent) && Object.hasOwn(parent, key);
  return holds && !(Array.isArray(parent) && key === "length") ? parent[key] : undefined;
}

function setMember(parent, key, value) {
  if (key in parent && !Object.hasOwn(parent, key)) {
    Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    parent[key] = value;
  }
}

// Returns a value equal to next, which uses each part of old that is the same.
function reuse(old, next) {
  if (!nests(old) || !nests(next) || Array.isArray(old) !== Array.isArray(next)) return next;
  const [oldKeys, keys, merged] = [Object.keys(old), Object.keys(next), shallowCopy(next)];
  for (const key of keys) setMember(merged, key, reuse(member(old, key), next[key]));
  const same = oldKeys.length === keys.length && keys.every((key, i) => key === oldKeys[i] && merged[key] === old[key]);
  return same ? old : merged;
}

// A Tree holds a value that grows. A container that the page has read is copied before
// it changes, and any other is changed in place. So copies are paid for by reads, not
// by events.
class Tree {
  value;
  unread = []; // by depth, the containers on the last changed path that only this tree has

  peek(keys) {
    return keys.reduce(member, this.value);
  }

  read(keys) {
    const value = this.peek(keys);
    if (nests(value) && value === this.unread[keys.length]) this.unread.length = keys.length;
    return value;
  }

  apply({ op, path, value }) {
    const keys = keysOf(path);
    const old = this.peek(keys);
    const next = op === "append" ? old + value : reuse(old, value);
    if (next === old) return;

    let [parent, key] = [this, "value"];
    for (const [depth, nextKey] of keys.entries()) {
      if (member(parent, key) !== this.unread[depth]) {
        this.unread.length = depth;
        this.unread.push(shallowCopy(member(parent, key)));
        setMember(parent, key, this.unread[depth]);
      }
      [parent, key] = [this.unread[depth], nextKey];
    }
    setMember(parent, key, next);
  }
}

// A Doc has no #private field, which would throw behind a proxy such as Vue's.
const TREE = Symbol("tree");

class Doc {
  part;
  index;
  choice = 0;
  tool;
  open;
  outcome;
  message;
  path;

  constructor(value) {
    const tree = Object.assign(new Tree(), { value });
    Object.defineProperty(this, TREE, { value: tree, writable: true });
    // As an own property, value is seen by structuredClone and JSON.stringify.
    Object.defineProperty(this, "value", { get: () => tree.read([]), enumerable: true });
  }

  get(path) {
    return this[TREE].read(keysOf(path));
  }

  state(path) {
    if (this[TREE].peek(keysOf(path)) === undefined) return "absent";
    return this.open !== undefined && `${this.open}/`.startsWith(`${path}/`) ? "open" : "closed";
  }
}

const copyOf = ({ value, ...fields }) => Object.assign(new Doc(value), fields);
const placeOf = ({ part, index }) => `${part}/${index}`;
const keepIfSame = (old, next) => (old?.length === next.length && old.every((item, i) => item === next[i]) ? old : next);

export class View {
  documents = [];
  text = "";
  reasoning = "";
  prose = "";
  restarts = 0;
  verdict;
  #open = new Map(); // the document of each part that has yet to end
  #copies = new WeakMap(); // of each document that has not changed since the last copy
  #lastCopy;

  get document() {
    return this.documents.findLast((doc) => doc.choice === 0 && !doc.tool);
  }

  get calls() {
    return this.documents.filter((doc) => doc.choice === 0 && doc.tool);
  }

  apply(event) {
    const { type, ...fields } = event;
    switch (type) {
      case "snapshot":
        if (event.version !== VERSION) throw new Error(`jsondrip: events of version ${event.version}, not ${VERSION}`);
        this.#reset(fields);
        break;
      case "restart":
        this.#reset(fields);
        break;
      case "patch":
        this.#patch(fields);
        break;
      case "withdraw":
        this.documents = this.documents.filter((doc) => doc.part !== event.part || doc.index < event.index);
        this.#open.delete(event.part);
        break;
      case "text":
      case "reasoning":
      case "prose":
        this[type] += event.text;
        break;
      case "withdraw_prose":
        this.prose = "";
        break;
      case "verdict":
        this.verdict = fields;
    }
  }

  copy() {
    const copied = (doc) => {
      if (doc && !this.#copies.has(doc)) this.#copies.set(doc, copyOf(doc));
      return this.#copies.get(doc);
    };
    this.#lastCopy = {
      ...this,
      document: copied(this.document),
      documents: keepIfSame(this.#lastCopy?.documents, this.documents.map(copied)),
      calls: keepIfSame(this.#lastCopy?.calls, this.calls.map(copied)),
    };
    return this.#lastCopy;
  }

  #reset({ restarts, documents = [], text = "", reasoning = "", prose = "" }) {
    // A snapshot after a reconnect repeats much of what the page has.
    const before = new Map(this.documents.map((doc) => [placeOf(doc), doc.value]));
    Object.assign(this, { restarts, documents: [], text, reasoning, prose });
    this.#open.clear();
    for (const fields of documents) this.#patch({ ...fields, value: reuse(before.get(placeOf(fields)), fields.value) });
  }

  #patch({ value, ops = [], closed = [], ...fields }) {
    let doc = this.#open.get(fields.part);
    if (!doc) {
      doc = new Doc(value);
      this.documents.push(doc);
      this.#open.set(fields.part, doc);
    }
    this.#copies.delete(doc);
    Object.assign(doc, fields);
    for (const operation of ops) doc[TREE].apply(operation);
    if (closed.includes("")) doc.open = undefined;
    if (doc.outcome) this.#open.delete(doc.part);
  }
}

export async function watch(source, onChange = () => {}, options = {}) {
  const { signal } = options;
  const view = new View();
  const take = (event) => {
    signal?.throwIfAborted();
    view.apply(event);
    onChange(view, event);
    return view.verdict !== undefined;
  };
  signal?.throwIfAborted();
  const problem = await (source instanceof Response ? readOnce(source, take, signal) : follow(source, take, options));
  signal?.throwIfAborted();
  if (!view.verdict) take({ type: "verdict", outcome: "failed", message: problem });
  return view;
}

// readOnce and follow give events to take until it returns true. If the events end before
// that, they return the reason in words.

const LOST = "the connection was lost";

const REFUSALS = {
  401: "the server needs valid credentials",
  403: "the server does not allow access to this answer",
  404: "the server has no such answer",
};

const describeStatus = (status) =>
  REFUSALS[status] ? `${REFUSALS[status]} (status ${status})` : `the server answered with status ${status}`;

// These statuses come from a busy server, or from a proxy while its server restarts.
const isTemporary = (status) => status === 408 || status === 429 || status >= 502;

// The request behind a Response may have started the model, so it is never sent again.
async function readOnce(response, take, signal) {
  if (response.status !== 200) return describeStatus(response.status);
  return (await readEvents(response, take, signal)) ? undefined : LOST;
}

async function follow(url, take, options) {
  const { signal, onReconnect } = options;
  let lastID;
  let reconnects = 0; // since the last one that worked
  const takeAndNote = (event, id) => {
    lastID = id ?? lastID;
    return take(event);
  };
  for (;;) {
    const response = await fetch(await newRequest(url, lastID, options)).catch(() => undefined);
    let problem = lastID ? LOST : "the server could not be reached";
    if (response?.status === 200 && /^text\/event-stream/i.test(response.headers.get("Content-Type"))) {
      reconnects = 0;
      if (await readEvents(response, takeAndNote, signal)) return undefined;
      problem = LOST;
    } else if (response) {
      response.body?.cancel().catch(() => {});
      problem = response.status === 200 ? "the server's reply is not a stream of events" : describeStatus(response.status);
      if (!isTemporary(response.status)) return problem;
    }
    // A request that got any reply may have started the model. Given an id, even one that it
    // does not know, a hub sends a snapshot and relay.Serve does not start the model again.
    if (response) lastID ??= "none";

    signal?.throwIfAborted();
    if (reconnects === MAX_RECONNECTS) return problem;
    onReconnect?.();
    // The random part keeps the pages of a restarted server from all coming back at once.
    await pause(Math.min(FIRST_PAUSE * 2 ** reconnects, LONGEST_PAUSE) * (1 - Math.random() / 2), signal);
    reconnects++;
  }
}

async function newRequest(source, lastID, { signal, withCredentials, headers: given }) {
  const url = new URL(source, globalThis.document?.baseURI ?? globalThis.location?.href);
  const headers = new Headers(typeof given === "function" ? await given() : given);
  headers.set("Accept", "text/event-stream");
  if (lastID) {
    // Another origin would have to allow the header in a preflight, so it gets the id in the URL.
    const isElsewhere = globalThis.location && url.origin !== location.origin;
    if (isElsewhere) url.searchParams.set("last-event-id", lastID);
    else headers.set("Last-Event-ID", lastID);
  }
  return new Request(url, { headers, signal, cache: "no-store", credentials: withCredentials ? "include" : "same-origin" });
}

// Gives each event of a response, and its id, to take. It returns true as soon as take
// does, and false if the response ends or breaks first.
async function readEvents(response, take, signal) {
  const reader = response.body.pipeThrough(new TextDecoderStream(), { signal }).getReader();
  let id;
  let rest = ""; // the start of a line whose end has not come
  try {
    for (;;) {
      const { value, done } = await reader.read().catch(() => ({ done: true }));
      if (done) return false;
      const lines = value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      // The relay writes each event on one line, after the line of its id.
      for (const line of lines) {
        if (line.startsWith("id:")) id = line.slice(3).trim();
        if (line.startsWith("data:") && take(JSON.parse(line.slice(5)), id)) return true;
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

// Resolves after some milliseconds, or as soon as the signal aborts.
function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    const timer = setTimeout(end, milliseconds);
    function end() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    }
    signal?.addEventListener("abort", end);
  });
}
