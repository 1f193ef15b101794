// Scenarios for the gateway's page. Each gets a page that has loaded it.

export const devices = {
  phone: { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true },
  laptop: { viewport: { width: 1366, height: 650 } },
  keyboard: { forcedColors: "active" },
  screenshot: { viewport: { width: 1366, height: 700 }, deviceScaleFactor: 1.5 },
};

const button = (page, name) => page.getByRole("button", { name, exact: true });
const shows = (page, text) => page.locator("#card").getByText(text).first().waitFor();
const ended = (page) => page.waitForSelector('#banner:not([data-outcome="idle"], [data-outcome="waiting"], [data-outcome="streaming"])');
const says = (page, text) => page.locator("#banner").getByText(text).first().waitFor();
const ready = (page) => page.waitForSelector("option", { state: "attached" });

async function look(page) {
  return {
    heading: await page.textContent("#banner strong"),
    detail: await page.textContent("#banner span"),
    title: (await page.locator("#card h3").allTextContents()).join(),
    steps: await page.locator("#card ol li").allTextContents(),
    labels: await page.locator("#card :is(dt, dd, th, td)").allTextContents(),
    above: await page.$eval("#card", (card) => card.querySelector("h3")?.previousSibling?.textContent),
    raw: await page.textContent("#raw"),
    images: await page.locator("main img").count(),
  };
}

// Presses Generate with some switches on, and waits for the verdict.
export async function generate(page, switches) {
  await ready(page);
  for (const name of switches.split(",").filter(Boolean)) await page.check(`[name=${name}]`);
  let subscriptions = 0;
  page.on("request", (request) => (subscriptions += request.headers().accept === "text/event-stream"));
  await page.evaluate(() => {
    window.saw = { partlyFilled: false, halfEnum: false };
    new MutationObserver(() => {
      const growing = document.querySelector('[data-outcome="streaming"] ol .text[data-state="open"]');
      saw.partlyFilled ||= Boolean(growing && document.querySelector('h3 [data-state="closed"]'));
      saw.halfEnum ||= /heat(m|mi|mil)?$/.test(document.querySelector("#card").textContent);
    }).observe(document.body, { subtree: true, childList: true });
  });
  await button(page, "Generate").click();
  await ended(page);
  return { ...(await look(page)), ...(await page.evaluate(() => saw)), subscriptions };
}

// Clicks twice, reloads in the middle of the answer, and stops it.
export async function reloadAndStop(page, text) {
  await button(page, "Generate").dblclick();
  await shows(page, text);
  await page.reload();
  await shows(page, text);
  await button(page, "Generate").click({ force: true });
  await button(page, "Stop").click();
  await ended(page);
  return look(page);
}

// Reloads after the gateway has taken the order, and before the page has heard so.
export async function reloadEarly(page) {
  const taken = new Promise((resolve) => page.route("**/generations", (route) => route.fetch().then(resolve)));
  await button(page, "Generate").click();
  await taken;
  await page.reload();
  await ended(page);
  return look(page);
}

// After one whole answer, presses Generate while the network is "slow" or "down".
export async function again(page, network) {
  await generate(page, "");
  await page.route("**/generations", (route) => network === "down" && route.abort());
  await button(page, "Generate").click();
  if (network === "down") await ended(page);
  return look(page);
}

// Looks at the page once the banner has some words, and then stops the answer.
export async function waiting(page, words) {
  await button(page, "Generate").click();
  await says(page, words);
  const seen = await look(page);
  await button(page, "Stop").click();
  await says(page, "The answer was stopped");
  return seen;
}

// Stops the answer once the card has some text.
export async function stop(page, text) {
  await button(page, "Generate").click();
  await shows(page, text);
  await button(page, "Stop").click();
  await ended(page);
  return look(page);
}

// Presses Stop while that request fails, and looks after more of the answer has come.
// Then it presses Stop again, which works.
export async function failedStop(page) {
  await page.route("**/generations/*", (route) => (route.request().method() === "DELETE" ? route.abort() : route.continue()));
  await button(page, "Generate").click();
  await says(page, "Streaming");
  await button(page, "Stop").click();
  await says(page, "Not stopped");
  const { length } = await page.textContent("#raw");
  await page.waitForFunction((length) => document.querySelector("#raw").textContent.length > length + 20, length);
  const seen = await look(page);
  await page.unrouteAll();
  await button(page, "Stop").click();
  await says(page, "The answer was stopped");
  return seen;
}

// Looks at the page after the gateway has died. A request to the killer's URL kills it.
export async function orphaned(page, killer) {
  await button(page, "Generate").click();
  await says(page, "Streaming");
  await fetch(killer);
  await says(page, "Reconnecting");
  return look(page);
}

// Reloads after a run with some switches on, and returns those that are on then.
export async function reloadSwitches(page, switches) {
  await generate(page, switches);
  await page.reload();
  await ended(page);
  return [...(await page.$$eval("#faults :checked", (inputs) => inputs.map((input) => input.name))), await page.textContent("#chosen")];
}

// Each scenario below returns the names of the things that were as they should be.

const namesOfTrue = (facts) => Object.keys(facts).filter((name) => facts[name]);

function inView(page, selector) {
  return page.$eval(selector, (node) => {
    const { left, top, right, bottom } = node.getBoundingClientRect();
    const uncovered = node.contains(document.elementFromPoint(left + 12, (top + bottom) / 2));
    return uncovered && top >= 0 && bottom <= innerHeight && right <= innerWidth;
  });
}

async function layout(page) {
  await ended(page);
  return {
    banner: await inView(page, "#banner"),
    title: await inView(page, "#card h3"),
    facts: await inView(page, "#card .fact"),
    width: await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
  };
}

export async function laptop(page) {
  const facts = await layout(page);
  await page.setViewportSize({ width: 1366, height: 420 }); // Both panes now overflow early.
  await button(page, "Generate").click();
  await shows(page, "Starch");
  const scrollTops = () => page.$$eval("#card, #raw", (panes) => panes.map((pane) => pane.scrollTop).join());
  await page.$$eval("#card, #raw", (panes) => panes.forEach((pane) => (pane.scrollTop = 5)));
  await ended(page);
  return namesOfTrue({ ...facts, scroll: (await scrollTops()) === "5,5" });
}

export async function phone(page) {
  await page.tap("summary");
  const help = await inView(page, "label:last-of-type small");
  await page.getByText("Cut short", { exact: true }).tap();
  await button(page, "Generate").tap();
  return namesOfTrue({ ...(await layout(page)), help, count: (await page.innerText("summary")).includes("1 on") });
}

// Uses only the keyboard, in forced colours.
export async function keyboard(page) {
  await ended(page);
  const picture = () => page.locator("[name=cut]").screenshot();
  const tabTo = async (name, key) => {
    for (let i = 0; i < 20 && (await page.evaluate(() => document.activeElement.name)) !== name; i++) await page.keyboard.press(key);
  };
  await tabTo("cut", "Tab");
  const off = await picture();
  await page.keyboard.press("Space");
  const state = !off.equals(await picture());
  await tabTo("generate", "Shift+Tab");
  await page.keyboard.press("Enter");
  await ended(page);
  return namesOfTrue({ state, cut: (await look(page)).heading === "Cut short" });
}

// Saves the page in the middle of a recording.
export async function screenshot(page, path) {
  await page.waitForFunction(() => {
    if (!(document.querySelector("#card ol li:nth-child(3)")?.textContent.length > 14)) return false;
    const copy = document.body.cloneNode(true); // The copy stands still.
    copy.querySelector("select").value = document.querySelector("select").value;
    document.body.replaceWith(copy);
    document.querySelector("#raw").scrollTop = 1e6;
    return true;
  });
  await page.screenshot({ path });
  return "saved";
}
