// Reads {patterns, flags, texts}, and prints for each pattern which of the texts it matches.
import { readFileSync } from "node:fs";

const { patterns, flags, texts } = JSON.parse(readFileSync(0, "utf8"));
for (const pattern of patterns) {
  const compiled = new RegExp(pattern, flags);
  console.log(JSON.stringify({ matches: texts.map((text) => compiled.test(text)) }));
}
