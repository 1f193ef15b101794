// Shows a view in the banner and the two panes.

import { drawCard, element, placeInWords } from "./card.js";

const [banner, raw, card, size, place] = ["banner", "raw", "card", "size", "place"].map((id) => document.getElementById(id));

const headings = {
  complete: "Complete",
  stopped: "Stopped",
  truncated: "Cut short",
  malformed: "Malformed",
  invalid: "Invalid",
  no_json: "No JSON",
  refused: "Refused",
  filtered: "Filtered",
  failed: "Failed",
};

export function announce(outcome, heading, ...sentences) {
  const detail = sentences.filter(Boolean).join(" ");
  if (banner.textContent === heading + detail) return; // A screen reader would repeat it.
  banner.dataset.outcome = card.dataset.outcome = outcome;
  banner.replaceChildren(element("strong", "", heading), element("span", "", detail));
}

// Says how a run that has no verdict yet is going. The most urgent news comes first.
export function announceProgress({ view, stopError, disconnected, delay }) {
  const again = view?.restarts > 0 && "This is a new attempt.";
  if (stopError) announce("failed", "Not stopped", stopError, "The request may still be running. Press Stop to try again.");
  else if (disconnected) announce("waiting", "Reconnecting", "The connection to the gateway was lost. The page is trying to get it back.");
  else if (delay) announce("waiting", "Waiting", delay, "The gateway will ask again.");
  else if (view?.document) announce("streaming", "Streaming", "Fields that are still growing are marked.", again);
  else if (view?.reasoning) announce("waiting", "Reasoning", "The model has sent reasoning, but no JSON yet.", again);
  else if (view?.text) announce("streaming", "Streaming", "The model has sent words, but no JSON yet.", again);
  else announce("waiting", "Waiting", "The model has not begun its answer.", again);
}

export function announceEnd({ view, stopError, resumed }, { attempts, replaced, cause, problems }) {
  const { outcome } = view.verdict;
  const tries = outcome === "failed" ? `It failed after ${attempts} tries.` : `The model was asked ${attempts} times.`;
  announce(
    outcome,
    headings[outcome],
    cause ?? (problems ? problemsInWords(view.document, problems) : verdictInWords(view.document, view.verdict)),
    attempts > 1 && tries,
    replaced && "A new attempt replaced a bad answer.",
    resumed && outcome !== "failed" && "The page resumed after a dropped connection.",
    stopError && outcome !== "stopped" && "The request to stop it had failed.",
  );
}

function verdictInWords(doc, { message = "the document is whole, and fits the schema", path }) {
  const sentence = message[0].toUpperCase() + message.slice(1);
  if (!path) return `${sentence}.`;
  const where = placeInWords(doc, path);
  // A number, or a value that the gateway holds back, is on the card only once it is whole.
  if (doc?.get(path) === undefined) return `${sentence}. The card leaves out ${where}, which was not finished.`;
  return `${sentence}, in ${where}.`;
}

function problemsInWords(doc, problems) {
  const listed = problems.slice(0, 3).map(({ Path, Message }) => (Path ? `${placeInWords(doc, Path)} ${Message}` : Message));
  if (problems.length > listed.length) listed.push(`and ${problems.length - listed.length} more`);
  return `The answer is not what was asked for: ${listed.join("; ")}.`;
}

export function clear() {
  for (const node of [raw, card, size, place]) node.replaceChildren();
  announce("waiting", "Starting", "The gateway has not answered yet.");
}

export function show(view, event) {
  const doc = view.document;
  showTokens(view, event);
  place.textContent = doc?.open ? placeInWords(doc, doc.open) : "";
  if (event.type !== "text") card.replaceChildren(...drawCard(doc));
}

function showTokens(view, event) {
  const atEnd = raw.scrollTop + raw.clientHeight > raw.scrollHeight - 8;
  if (event.type === "text") raw.append(element("span", "", event.text));
  if (event.type === "snapshot" || event.type === "restart") raw.replaceChildren(view.text);
  if (atEnd) raw.scrollTop = raw.scrollHeight; // A reader who has scrolled up is left there.
  size.textContent = `${view.text.length} characters`;
}
