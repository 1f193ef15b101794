import { watch } from "./jsondrip.js";
import { drawCard, element } from "./card.js";

const [form, banner, raw, card, size, path, mode] =
  ["order", "banner", "raw", "card", "size", "path", "mode"].map((id) => document.getElementById(id));

const headings = {
  complete: "Complete",
  truncated: "Cut short",
  malformed: "Malformed",
  invalid: "Invalid",
  no_json: "No JSON",
  refused: "Refused",
  filtered: "Filtered",
  failed: "Failed",
};

function announce(outcome, heading, detail) {
  if (banner.textContent === heading + detail) return; // A screen reader would repeat it.
  banner.dataset.outcome = card.dataset.outcome = outcome;
  banner.replaceChildren(element("strong", "", heading), element("span", "", detail));
}

let resumed;

function announceView({ verdict, restarts }) {
  let notes = restarts > 0 ? " A new attempt replaced a bad answer." : "";
  if (resumed && verdict?.outcome !== "failed") notes += " The page resumed after a dropped connection.";
  if (!verdict) return announce("streaming", "Streaming", `Fields that are still growing are marked.${notes}`);
  const { outcome, message = "the document is whole, and fits the schema", path } = verdict;
  const where = path ? `, at ${path}` : "";
  announce(outcome, headings[outcome], `${message[0].toUpperCase()}${message.slice(1)}${where}.${notes}`);
}

function show(view, event) {
  if (event.type === "text") raw.append(element("span", "", event.text));
  if (event.type === "snapshot" || event.type === "restart") raw.replaceChildren(view.text);
  raw.scrollTop = raw.scrollHeight;
  size.textContent = `${view.text.length} characters`;
  path.textContent = view.document?.open ?? "";
  card.replaceChildren(...drawCard(view.document));
  card.scrollTop = card.scrollHeight;
  announceView(view);
}

function onReconnect() {
  resumed = true;
  announce("idle", "Reconnecting", "The connection dropped. The model goes on, and is not asked again.");
}

let watching;

async function generate() {
  watching?.abort();
  resumed = false;
  const { signal } = (watching = new AbortController());
  const { schema, prompt, cut, messy, invalid, drop } = form.elements;
  const order = { schema: schema.value, prompt: prompt.value, cut: cut.checked, messy: messy.checked, invalid: invalid.checked };
  try {
    const response = await fetch("generations", { method: "POST", body: JSON.stringify(order), signal });
    if (!response.ok) throw new Error(await response.text());
    const { events } = await response.json();
    await watch(drop.checked ? `${events}?drop` : events, show, { signal, onReconnect });
  } catch (error) {
    if (!signal.aborted) announce("failed", headings.failed, error.message);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  generate();
});

const settings = await (await fetch("settings")).json();
form.elements.schema.append(...settings.schemas.map((name) => new Option(name, name, true, true)));
form.elements.messy.disabled = form.elements.invalid.disabled = !settings.replay;
form.elements.prompt.readOnly = settings.replay;
form.querySelector("button").disabled = false;
mode.textContent = settings.replay ? "Replaying recordings" : "Asking a live model";
if (settings.replay) generate(); // It costs nothing.
