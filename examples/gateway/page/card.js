// Draws a document of any schema. What the model wrote only ever becomes text nodes.

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const below = (path, key) => `${path}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
const nests = (value) => typeof value === "object" && value !== null;
const isRecord = (value) => nests(value) && !Array.isArray(value);
const isRow = (value) => isRecord(value) && !Object.values(value).some(nests);
const isShort = (value) => !nests(value) && String(value).length <= 12;

// Names a path as the card does: "/steps/1" is item 2 of “steps”.
export function placeInWords(doc, path) {
  const words = [];
  let parent = "";
  for (const step of path.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    words.unshift(Array.isArray(doc?.get(parent)) ? `item ${Number(key) + 1}` : `“${key}”`);
    parent += `/${step}`;
  }
  return words.join(" of ");
}

function draw(doc, path) {
  const value = doc.get(path);
  let node;
  if (isRecord(value)) node = drawRecord(doc, path, value);
  else if (!nests(value)) node = element("span", "text", String(value ?? "—"));
  else if (value.length > 0 && value.every(isRow)) node = drawTable(doc, path, value);
  else node = element("ol", "", ...value.map((_, i) => element("li", "", draw(doc, below(path, i)))));
  node.dataset.state = doc.state(path);
  return node;
}

function drawRecord(doc, path, record) {
  const members = Object.keys(record).flatMap((key) => [element("dt", "", key), element("dd", "", draw(doc, below(path, key)))]);
  return element("dl", "", ...members);
}

function drawTable(doc, path, records) {
  const keys = [...new Set(records.flatMap(Object.keys))];
  const cell = (i, key) => element("td", "", Object.hasOwn(records[i], key) ? draw(doc, below(below(path, i), key)) : "");
  const rows = records.map((_, i) => element("tr", "", ...keys.map((key) => cell(i, key))));
  return element("table", "", element("tr", "", ...keys.map((key) => element("th", "", key))), ...rows);
}

export function drawCard(doc) {
  if (doc?.value === undefined) return [];
  if (!isRecord(doc.value)) return [draw(doc, "")];
  let fact = false;
  return Object.entries(doc.value).map(([key, value]) => {
    const path = below("", key);
    const node = draw(doc, path);
    if (key === "title") return element("h3", "", node);
    if (key === "summary" && !nests(value)) return element("p", "summary", node);
    // A string that is still short may grow long, so it is laid out like its neighbour.
    fact = isShort(value) && (fact || doc.state(path) === "closed");
    const field = element("div", fact ? "fact" : "field", element("h4", "", key), node);
    field.dataset.state = doc.state(path);
    return field;
  });
}
