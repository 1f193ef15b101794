// Times jsonriver for the Go harness, which writes one JSON value a line: first
// the texts, as arrays of pieces, and then the milliseconds of each turn.
import { deepStrictEqual } from "node:assert";
import { createInterface } from "node:readline";
import { parse } from "jsonriver";

// An async generator would add promises of its own to every piece.
function source(pieces) {
  let i = 0;
  const next = () => Promise.resolve({ done: i >= pieces.length, value: pieces[i++] });
  return { [Symbol.asyncIterator]: () => ({ next }) };
}

async function lastSnapshot(pieces) {
  let last;
  for await (last of parse(source(pieces)));
  return last;
}

let texts;
let next = 0;

async function work(millis) {
  const start = performance.now();
  let tokens = 0;
  do {
    const text = texts[next++ % texts.length];
    await lastSnapshot(text.pieces);
    tokens += text.tokens;
  } while (performance.now() - start < millis);
  return { units: tokens, nanos: Math.round((performance.now() - start) * 1e6) };
}

for await (const line of createInterface({ input: process.stdin })) {
  let request = JSON.parse(line);
  if (!texts) {
    texts = request;
    for (const { pieces } of texts) {
      deepStrictEqual(await lastSnapshot(pieces), JSON.parse(pieces.join("")));
    }
    request = 200; // Long enough for the optimizing compiler to finish.
  }
  console.log(JSON.stringify(await work(request)));
}
