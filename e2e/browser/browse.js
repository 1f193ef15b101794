// Usage: node browse.js CHROMIUM SCENARIO URL CASE...
// Runs a scenario for each case, and prints what it saw as JSON. The Go tests judge that.

import { build } from "esbuild";
import { chromium } from "playwright-core";

const [executablePath, scenario, url, ...cases] = process.argv.slice(2);

// gateway presses Generate with some switches on, and waits for the verdict.
async function gateway(page, switches) {
  const seen = { subscriptions: 0, errors: [] };
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("dialog", (dialog) => {
    seen.errors.push("a script opened a dialog");
    dialog.dismiss();
  });
  await page.goto(url);
  for (const name of switches.split(",").filter(Boolean)) await page.check(`[name=${name}]`);
  page.on("request", (request) => (seen.subscriptions += request.resourceType() === "eventsource"));
  await page.evaluate(() => {
    new MutationObserver(() => {
      const growing = document.querySelector('[data-outcome="streaming"] ol .text[data-state="open"]');
      window.partlyFilled ||= Boolean(growing && document.querySelector('h3 [data-state="closed"]'));
    }).observe(document.body, { subtree: true, childList: true });
  });
  await page.click("button");
  const banner = await page.waitForSelector('#banner:not([data-outcome="idle"], [data-outcome="streaming"])');
  return {
    ...seen,
    partlyFilled: await page.evaluate(() => window.partlyFilled),
    banner: await banner.$eval("strong", (node) => node.textContent),
    resumed: (await banner.textContent()).includes("resumed"),
    title: await page.textContent("#card h3"),
    steps: await page.locator("#card ol li").allTextContents(),
    raw: await page.textContent("#raw"),
    images: await page.locator("main img").count(),
  };
}

// screenshot saves the gateway's page in the middle of a recording.
async function screenshot(page, path) {
  await page.goto(url);
  await page.waitForFunction(() => {
    if (!(document.querySelector("#card ol li:nth-child(3)")?.textContent.length > 14)) return false;
    document.body.replaceWith(document.body.cloneNode(true)); // The copy stands still.
    return true;
  });
  await page.screenshot({ path });
  return "saved";
}

// client calls a function of clients.js in the page.
async function client(page, path) {
  if (page.url() === "about:blank") {
    const bundle = await build({ entryPoints: ["clients.js"], bundle: true, write: false, globalName: "clients", external: ["/jsondrip.js"] });
    await page.goto(url);
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
  }
  return page.evaluate(([name, path]) => clients[name](path), [scenario, path]);
}

const browser = await chromium.launch({
  executablePath,
  chromiumSandbox: process.getuid?.() !== 0, // Chromium has no sandbox for root.
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
try {
  const seen = {};
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, deviceScaleFactor: scenario === "screenshot" ? 1.5 : 1 });
  for (const name of cases) seen[name] = await ({ gateway, screenshot }[scenario] ?? client)(page, name);
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
