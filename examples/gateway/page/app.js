// Places orders and follows them. screen.js does the showing.

import { watch } from "./jsondrip.js";
import { announce, announceEnd, announceProgress, clear, show } from "./screen.js";

const [form, faults, chosen, mode] = ["order", "faults", "chosen", "mode"].map((id) => document.getElementById(id));
const fields = form.elements;
const narrow = matchMedia("(max-width: 1000px)");

let replaying = false;
let running; // what the page knows of the order that it follows

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The gateway could not be reached.");
  });
  if (response.ok) return response.status === 204 ? undefined : response.json();
  // The gateway explains itself in plain text. Any other error is a proxy's page.
  const explained = response.headers.get("Content-Type")?.startsWith("text/plain") && (await response.text()).trim();
  throw new Error(`The gateway answered with status ${response.status}${explained ? `: ${explained}` : ""}.`);
}

// The buttons use aria-disabled, since a disabled button loses the keyboard's focus.
const isEnabled = (button) => button.getAttribute("aria-disabled") === "false";

function setButtons() {
  fields.generate.setAttribute("aria-disabled", Boolean(running) && !replaying); // A live answer is paid for.
  fields.stop.setAttribute("aria-disabled", !running?.events);
}

// Notes some news of a run, and brings the banner up to date if the page still follows it.
function update(run, news) {
  Object.assign(run, news);
  if (run === running && !run.view?.verdict) announceProgress(run);
}

// Shows an order to its end. getReceipt places the order, or finds it again.
async function follow(key, getReceipt) {
  running?.controller.abort();
  const run = { key, controller: new AbortController() };
  const { signal } = run.controller;
  running = run;
  setButtons();
  clear();

  function onChange(view, event) {
    show(view, event);
    update(run, { view, disconnected: false, delay: undefined, lastEventAt: Date.now() });
  }
  const onReconnect = () => update(run, { disconnected: true, resumed: true });
  try {
    run.events = (await getReceipt(signal)).events;
    setButtons();
    await watch(fields.drop.checked ? `${run.events}?drop` : run.events, onChange, { signal, onReconnect });
    const receipt = await request(`receipts/${key}`, { signal }).catch(() => ({}));
    signal.throwIfAborted();
    announceEnd(run, receipt);
  } catch (error) {
    if (signal.aborted) return;
    announce("failed", "Failed", error.message);
  }
  running = undefined;
  setButtons();
}

// No event says why nothing comes, so a page that has heard nothing for a second asks.
async function explainSilence() {
  const run = running;
  if (!run?.view || Date.now() - run.lastEventAt < 1000) return;
  const receipt = await request(`receipts/${run.key}`).catch(() => undefined);
  if (receipt) update(run, { delay: receipt.delay, disconnected: false });
}

function generate() {
  if (running?.events) stop();
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const { schema, prompt, cut, messy, invalid, drop } = fields;
  const order = { key, schema: schema.value, prompt: prompt.value, cut: cut.checked, messy: messy.checked, invalid: invalid.checked };
  // The order is saved before it is sent, so a reload at any time finds it.
  sessionStorage.setItem("order", JSON.stringify({ ...order, drop: drop.checked }));
  follow(key, (signal) => request("generations", { method: "POST", body: JSON.stringify(order), signal }));
}

// The page goes on watching, and gets the verdict "stopped".
function stop() {
  const run = running;
  request(run.events, { method: "DELETE" }).catch((error) => update(run, { stopError: error.message }));
}

function restoreForm(order) {
  fields.schema.value = order.schema;
  fields.prompt.value = order.prompt;
  for (const input of faults.querySelectorAll("input")) input.checked = order[input.name];
}

function countFaults() {
  const count = faults.querySelectorAll(":checked").length;
  chosen.textContent = count > 0 ? `(${count} on)` : "";
}

async function load() {
  const last = JSON.parse(sessionStorage.getItem("order"));
  const [settings, schemas, receipt] = await Promise.all([
    request("settings"),
    request("schemas"),
    last && request(`receipts/${last.key}`).catch(() => undefined), // It may have expired.
  ]);
  replaying = settings.replay;
  fields.schema.append(...schemas.map(({ name, version }) => new Option(`${name}/${version}`)));
  fields.schema.selectedIndex = schemas.length - 1;
  fields.messy.disabled = fields.invalid.disabled = !replaying;
  fields.prompt.readOnly = replaying;
  mode.textContent = replaying ? "Replaying recordings" : "Asking a live model";
  if (receipt) restoreForm(last);
  countFaults();
  setButtons();
  if (receipt) {
    follow(last.key, () => receipt);
  } else if (replaying) {
    generate(); // It costs nothing.
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!isEnabled(fields.generate)) return;
  if (narrow.matches) faults.open = false; // That makes room for the card.
  generate();
});
fields.stop.addEventListener("click", () => {
  if (isEnabled(fields.stop)) stop();
});
faults.addEventListener("change", countFaults);
faults.open = !narrow.matches;
setInterval(explainSilence, 1000);
load().catch((error) => announce("failed", "Failed", error.message));
