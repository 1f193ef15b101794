// Compiled, never run: it holds the type declarations to the documented use.

import { View, watch } from "jsondrip";
import { useRelay } from "jsondrip/react";

const view = await watch("/recipe", (view, event) => {
  const growing: boolean = view.document?.state("/title") === "open";
  if (event.type === "patch") console.log(growing, event.closed?.length, event.ops?.[0].path);
}, { signal: AbortSignal.timeout(1000), headers: async () => ({ Authorization: "Bearer token" }) });
console.log(view.verdict.outcome, view.documents[0].tool?.name);

new View().apply({ type: "restart", restarts: 1 });
// @ts-expect-error There is no such outcome.
new View().apply({ type: "verdict", outcome: "done" });

const { value } = useRelay<{ heat: "mild" | "hot"; steps: { minutes: number }[] }>("/recipes/1");
value?.steps?.[0].minutes?.toFixed();
// @ts-expect-error A member may not have arrived.
value?.steps.length;
// @ts-expect-error An enum may be half written.
const heat: "mild" | "hot" | undefined = value?.heat;
// @ts-expect-error There is no such member.
value?.price;
console.log(typeof useRelay().value === "string", (await useRelay().start("/recipe")).verdict.outcome);
