// The page as a thing to use: mouse, keys, history, themes and odd input.
import assert from "node:assert/strict";
import {
  BROWSER,
  colorAt,
  comesTo,
  doubleClickAt,
  eventually,
  frameAt,
  go,
  grid,
  LUA,
  namesIn,
  openTab,
  pointAt,
  press,
  rowNamed,
  rowsOf,
  selected,
  showsAt,
  test,
  type,
  withPage,
  write,
} from "./harness.js";

const SMALL = write(
  "small.folded",
  "main;wide;inner 50\nmain;wide 10\nmain;thin;deep 30\nmain;thin;also 10\n",
);

const names = (page) => namesIn(page, "Functions");

test("a double click zooms, and back, forward and reload keep to the URL", () =>
  withPage([SMALL], async (page) => {
    await doubleClickAt(page, ...(await frameAt(page, 2, 0.8)));
    await showsAt(page, 3, "deep");
    await go(page, -1);
    await showsAt(page, 3, "inner");
    assert.equal(await page.locator(".details").count(), 0);
    await go(page, 1);
    await page.reload();
    await showsAt(page, 3, "deep");
    assert.equal(await selected(page), "thin");
    await page.mouse.click(...(await frameAt(page, 0, 0.5)));
    await showsAt(page, 3, "inner");
  }));

test("the keyboard alone selects, zooms, inverts and searches", () =>
  withPage([SMALL], async (page) => {
    await page.locator(".flame").focus();
    await type(page, "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
    assert.equal(await selected(page), "thin");
    await showsAt(page, 3, "deep");
    await type(page, "i");
    await showsAt(page, 1, "inner");
    await type(page, "/", "i", "n", "$");
    await comesTo(() => names(page), ["main", "thin"]);
    await type(page, "Escape", "i", "2");
    await page.getByRole("grid", { name: "Call tree" }).focus();
    await type(page, "Home", "ArrowLeft");
    await comesTo(async () => (await rowsOf(page, "Call tree")).length, 1);
    await type(page, "Tab", "Tab", "Tab", "End");
    await comesTo(() => selected(page), "thin");
    await type(page, "Escape");
    await page.locator(".details").waitFor({ state: "detached" });
  }));

test("a column's title sorts by it, and then the other way", () =>
  withPage([SMALL], async (page) => {
    await press(page, "Function");
    await comesTo(() => names(page), ["also", "deep", "inner", "main", "thin", "wide"]);
    await press(page, "Total");
    await press(page, "Total");
    await comesTo(() => names(page), ["also", "deep", "thin", "inner", "wide", "main"]);
  }));

test("panels without data are absent", async () => {
  await withPage([SMALL], async (page) => {
    await rowNamed(page, "Functions", "main").click();
    await rowNamed(page, "Callees", "wide").waitFor();
    assert.deepEqual(await page.getByRole("tab").allTextContents(), [
      "Flame graph",
      "Call tree",
      "Summary",
      "Functions",
    ]);
    assert.equal(await page.locator(".timeline, select, [aria-label=Callers]").count(), 0);
    assert.equal(await page.getByRole("button", { name: /VM frames|Calls/ }).count(), 0);
  });
  await withPage([SMALL, "--layer", "gc"], async (page) => {
    await page.locator(".nothing").waitFor();
    assert.equal(await page.getByRole("grid").count(), 0);
  });
});

test("names stay text, whatever they hold", () => {
  const odd = [
    "</script><b>bold</b>",
    '<img src="x.png">',
    "<!--",
    "__proto__",
    "a&amp 漢 (",
    "$&'\"",
  ];
  return withPage(
    [write("odd.folded", odd.map((name) => `${name} 5\n`).join(""))],
    async (page) => {
      await comesTo(async () => (await names(page)).sort(), [...odd].sort());
      await page.getByLabel("Search").fill("漢 (");
      await comesTo(() => names(page), [odd[4]]);
      await openTab(page, "Call tree");
      await rowNamed(page, "Call tree", odd[0]).click();
      assert.equal(await selected(page), odd[0]);
      assert.equal(await page.locator("img, main b").count(), 0);
    },
  );
});

test("a stack as deep as a profile may have, and a URL that means nothing", () => {
  const frames = Array.from({ length: 16000 }, (_, i) => `f${i % 7}`);
  return withPage([write("deep.folded", `${frames.join(";")} 3\n`)], async (page) => {
    await page.goto(
      `${page.url().split("#")[0]}#table=no&view=no&metric=no&function=99&zoom=1.2.99&range=x&sort=no&level=no`,
    );
    await showsAt(page, 9, "f1");
    await openTab(page, "Call tree");
    await comesTo(
      () => page.getByRole("grid", { name: "Call tree" }).getAttribute("aria-rowcount"),
      "16001",
    );
  });
});

test("frames have their layers' colours in both themes, and a narrow window holds everything", () =>
  withPage([LUA], async (page) => {
    const swatch = page.getByRole("button", { name: "script" }).locator(".swatch");
    const colorOf = async (locator) =>
      (await locator.evaluate((each) => getComputedStyle(each).backgroundColor))
        .match(/\d+/g)
        .map(Number);
    const isDark = async () => (await colorOf(page.locator("body")))[0] < 128;
    await press(page, "Inverted");
    assert.equal(await pointAt(page, 1, 0.05), "hot_line");
    assert.deepEqual(await colorAt(page, 1, 0.05), await colorOf(swatch));
    // Firefox's system is dark from the start, since it cannot be switched from here.
    if (BROWSER === "chromium") await page.emulateMedia({ colorScheme: "dark" });
    await comesTo(isDark, true);
    assert.deepEqual(await colorAt(page, 1, 0.05), await colorOf(swatch));
    await press(page, "Light theme");
    await comesTo(isDark, false);
    await go(page, -1);
    await page.getByRole("button", { name: "Inverted", pressed: false }).waitFor();
    assert.equal(await isDark(), false);
    await rowNamed(page, "Functions", "hot_line").click();
    await page.setViewportSize({ width: 360, height: 700 });
    await comesTo(
      () => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      true,
    );
  }));

test("a tip follows the graph that changes under the pointer", () =>
  withPage([SMALL], async (page) => {
    const tip = () => page.locator(".tip").textContent();
    assert.equal(await pointAt(page, 1, 0.2), "main");
    await type(page, "i");
    await eventually(async () => assert.match(await tip(), /^inner.*50\.0%/));
    await go(page, -1);
    await eventually(async () => assert.match(await tip(), /^main.*100\.0%/));
  }));

test("the tree keeps its folds through other trees and views", () =>
  withPage([LUA], async (page) => {
    await openTab(page, "Call tree");
    const first = await namesIn(page, "Call tree");
    await grid(page, "Call tree").locator(".fold.shut").first().click();
    await eventually(async () => assert.notDeepEqual(await namesIn(page, "Call tree"), first));
    const opened = await namesIn(page, "Call tree");
    for (const key of ["v", "i", "1"]) {
      await type(page, key);
      await go(page, -1);
      await comesTo(() => namesIn(page, "Call tree"), opened);
    }
  }));
