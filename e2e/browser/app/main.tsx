// A page as a user of the package would write it, but for the counts of renders.

import { type Growing, useRelay } from "jsondrip/react";
import { memo, StrictMode, useLayoutEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";

type Section = { id?: number | string; heading: string; lines: string[] };
type Report = { sections: Section[] };

// Counts in the element's data-renders. An effect runs once for each render that is shown.
function useRenderCount<E extends HTMLElement>() {
  const ref = useRef<E>(null);
  useLayoutEffect(() => {
    const { dataset } = ref.current!;
    dataset.renders = String(Number(dataset.renders ?? 0) + 1);
  });
  return ref;
}

const SectionView = memo(({ section }: { section: Growing<Section> }) => (
  <section ref={useRenderCount()}>{section.id}{section.heading}: {section.lines?.join(" ")}</section>
));

function Answer({ url }: { url?: string }) {
  const { value, verdict, running, start, abort } = useRelay<Report>(url, { headers: { Authorization: "Bearer good" } });
  return (
    <main ref={useRenderCount()}>
      <button onClick={() => start("/report")}>Ask</button>
      <button onClick={abort}>Abort</button>
      <output>{running ? "running" : (verdict?.outcome ?? "idle")}</output>
      {value?.sections?.map((section, i) => <SectionView key={i} section={section} />)}
    </main>
  );
}

function App() {
  const [url, setURL] = useState<string>();
  const [open, setOpen] = useState(true);
  const follow = async () => setURL(await (await fetch("/reports", { method: "POST" })).text());
  return (
    <>
      <button onClick={follow}>Follow</button>
      <button onClick={() => setOpen(!open)}>Toggle</button>
      {open && <Answer url={url} />}
    </>
  );
}

createRoot(document.getElementById("root")!).render(<StrictMode><App /></StrictMode>);
