// Compiled, never run: it holds the type declarations to the documented use.

import { View, watch } from "../../relay/jsondrip.js";

const view = await watch("/recipe", (view, event) => {
  const growing: boolean = view.document?.state("/title") === "open";
  if (event.type === "patch") console.log(growing, event.closed?.length, event.ops?.[0].path);
}, { signal: AbortSignal.timeout(1000) });
console.log(view.verdict.outcome, view.documents[0].tool?.name);

new View().apply({ type: "restart", restarts: 1 });
// @ts-expect-error There is no such outcome.
new View().apply({ type: "verdict", outcome: "done" });
