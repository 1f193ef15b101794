// Draws a document of any schema. What the model wrote only ever becomes text nodes.

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const below = (path, key) => `${path}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
const nests = (value) => typeof value === "object" && value !== null;
const isShort = (value) => !nests(value) && String(value).length <= 12;

function draw(doc, path, value) {
  let node;
  if (Array.isArray(value)) {
    const items = value.map((item, i) => element("li", "", draw(doc, below(path, i), item)));
    node = nests(value[0]) ? element("ul", "records", ...items) : element("ol", "", ...items);
  } else if (nests(value)) {
    const members = Object.entries(value).map(([key, member]) => draw(doc, below(path, key), member));
    node = element("div", "record", ...members);
  } else {
    node = element("span", "text", String(value));
  }
  node.dataset.state = doc.state(path);
  return node;
}

export function drawCard(doc) {
  if (doc?.value === undefined) return [];
  if (!nests(doc.value) || Array.isArray(doc.value)) return [draw(doc, "", doc.value)];
  let fact = false;
  return Object.entries(doc.value).map(([key, value]) => {
    const path = below("", key);
    const node = draw(doc, path, value);
    if (key === "title") return element("h3", "", node);
    if (key === "summary") return element("p", "summary", node);
    // A string that is still short may grow long, so it is laid out like its neighbour.
    fact = isShort(value) && (fact || doc.state(path) === "closed");
    const field = element("div", fact ? "fact" : "field", element("h4", "", key), node);
    field.dataset.state = doc.state(path);
    return field;
  });
}
