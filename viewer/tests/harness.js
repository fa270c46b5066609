// Writes pages with the built command, opens them, and reads what they show.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "./browser.js";

export const BUILD = process.env.SEAM_BUILD;
export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const LUA = inProject("tests/profiles/version-1.seam");

const PATIENCE = Number(process.env.SEAM_PATIENCE ?? 60) * 1000;
const folder = mkdtempSync(join(tmpdir(), "seam-viewer-"));
const urls = new Map();
let visits = 0;

export const BROWSER = process.argv[2];
export const TALL = { width: 1300, height: 1200 };
export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 400, height: 800 };

// All tests share one tab, since Firefox takes seconds to open another.
const browser = await launch(BROWSER);
const page = await browser.newPage();
const faults = [];
page.setDefaultTimeout(PATIENCE);
page.on("pageerror", (error) => faults.push(error));
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("request", (request) => {
  const isPage = [...urls.values()].some((url) => request.url().startsWith(`${url}?`));
  if (!isPage) faults.push(request.url());
});

/** all.js runs them as one suite, so that it knows when to finish. */
export const tests = [];
export const test = (name, check) => tests.push([name, check]);

export async function finish() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

export const seam = (...words) =>
  execFileSync(join(BUILD, "seam"), words, { cwd: folder, encoding: "utf8", maxBuffer: Infinity });

/** What a command says in JSON. */
export const ask = (...words) => JSON.parse(seam(...words, "--format", "json"));

export function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
  return name;
}

/** Records a command, and returns the file's name. */
export function record(name, ...words) {
  seam("record", "-q", "-o", name, ...words);
  return name;
}

/** Runs `check` on the page of `seam view WORDS...`, which must raise no error and fetch nothing. */
async function visit(words, fragment, check, viewport = TALL) {
  if (!urls.has(words.join())) {
    const path = join(folder, `${urls.size}.html`);
    seam("view", ...words, "-o", path);
    urls.set(words.join(), pathToFileURL(path).href);
  }
  await page.mouse.move(0, 0);
  await page.setViewportSize(viewport);
  faults.length = 0;
  // The query makes each visit a new document.
  await page.goto(`${urls.get(words.join())}?${visits++}${fragment}`);
  await page.locator("main").waitFor();
  await check(page);
  assert.deepEqual(faults, []);
}

/** The page as it opens. */
export const withFirstScreen = (words, check, viewport) => visit(words, "", check, viewport);

/** The page with the table of functions, and with all threads. */
export const withPage = (words, check, viewport) =>
  visit(words, "#table=functions&apart=false", check, viewport);

/** The page may still be drawing, so a check has until the patience runs out to pass. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

export const comesTo = (read, expected) =>
  eventually(async () => assert.deepEqual(await read(), expected));

export const grid = (page, name) => page.getByRole("grid", { name, exact: true });
export const press = (page, name) => page.getByRole("button", { name }).click();
export const openTab = (page, name) => page.getByRole("tab", { name }).click();
export const valueOf = async (locator) => Number(await locator.getAttribute("value"));

export const sorted = (rows) => rows.map((row) => row.join()).sort();
export const selected = (page) => page.locator(".details h2 bdi").first().textContent();
export const currentRow = (page, table) => grid(page, table).locator("[aria-selected=true]");

/** Steps through the history. Playwright's own way sometimes waits in Firefox for a load. */
export const go = (page, steps) =>
  page.evaluate(
    (delta) =>
      new Promise((resolve) => {
        window.addEventListener("popstate", () => resolve(), { once: true });
        window.history.go(delta);
      }),
    steps,
  );

/** Firefox's driver counts each click as a first, so there the page is sent the second one. */
export async function doubleClickAt(page, x, y) {
  if (BROWSER !== "firefox") return page.mouse.dblclick(x, y);
  await page.mouse.click(x, y);
  await page.evaluate(
    ([clientX, clientY]) => {
      const options = { clientX, clientY, detail: 2, bubbles: true, cancelable: true };
      for (const kind of ["mousedown", "mouseup", "click", "dblclick"]) {
        document
          .elementFromPoint(clientX, clientY)
          .dispatchEvent(new window.MouseEvent(kind, options));
      }
    },
    [x, y],
  );
}

export async function doubleClick(page, locator) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  await doubleClickAt(page, Math.round(x + Math.min(width / 2, 20)), Math.round(y + height / 2));
}

export async function type(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Whether its middle is in the window, and neither clipped nor covered. */
export const isInView = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

export const rowNamed = (page, table, name) =>
  grid(page, table)
    .locator(".rows .row", { has: page.getByText(name, { exact: true }) })
    .first();

/** The rows that a table has rendered: each one's name, and its exact figures by column. */
export const rowsOf = (page, table) =>
  grid(page, table).evaluate((element) => {
    const titles = [...element.querySelectorAll("[role=columnheader]")];
    return [...element.querySelectorAll(".rows .row")].map((row) => ({
      name: row.querySelector("bdi").textContent,
      title: row.querySelector(".named[title]")?.title,
      position: row.querySelector("code .faint")?.textContent.trim(),
      ...Object.fromEntries(
        titles.map((title, i) => [title.textContent, +(row.children[i].firstChild?.value ?? 0)]),
      ),
    }));
  });

export const namesIn = async (page, table) => (await rowsOf(page, table)).map(({ name }) => name);

/** The whole, the number of functions, and each rendered one's figures are those of `report`. */
export const agreesWith = (page, report) =>
  eventually(async () => {
    assert.equal(await valueOf(page.locator(".whole data")), report.total);
    const rowCount = await grid(page, "Functions").getAttribute("aria-rowcount");
    assert.equal(rowCount - 1, report.functions.length);
    const rows = await rowsOf(page, "Functions");
    assert.ok(rows.length >= Math.min(report.functions.length, 10));
    // The page has counts only for the whole run.
    const isFiltered = await page.getByRole("button", { name: "Clear filters" }).isVisible();
    const counts = (row) => (isFiltered ? [0, 0] : [row.calls ?? 0, row.volume ?? 0]);
    const known = report.functions.map((row) =>
      [row.label.split(" (")[0], row.self, row.total, ...counts(row)].join(),
    );
    for (const { title, Self, Total, Calls = 0, Volume = 0 } of rows) {
      const shown = [title.split(/ \(| {2}/)[0], Self, Total, Calls, Volume].join();
      assert.ok(known.includes(shown), `the report has no row ${shown}`);
    }
  });

const FLAME_ROW = 20;

/** A place in the flame graph, by depth and by share of its width. */
export async function frameAt(page, depth, share) {
  await page.locator(".flame").scrollIntoViewIfNeeded();
  const { x, y, width } = await page.locator(".flame canvas").boundingBox();
  const top = await page.locator(".flame").evaluate((element) => element.scrollTop);
  return [Math.round(x + share * width), Math.round(y + (depth + 0.5) * FLAME_ROW - top)];
}

/** The name in the tip of the frame there. */
export async function pointAt(page, depth, share) {
  const [x, y] = await frameAt(page, depth, share);
  // The pointer may be there already, and it must move to bring a tip.
  await page.mouse.move(x, y + 1);
  await page.mouse.move(x, y);
  return page.locator(".tip bdi").first().textContent();
}

export const showsAt = (page, depth, name) => comesTo(() => pointAt(page, depth, 0.2), name);

/** The red, green and blue that are drawn at the top of the frame there, clear of its name. */
export const colorAt = (page, depth, share) =>
  page.locator(".flame canvas").evaluate(
    (canvas, [y, across]) => [
      ...canvas
        .getContext("2d")
        .getImageData(across * canvas.width, y, 1, 1)
        .data.slice(0, 3),
    ],
    [depth * FLAME_ROW + 2, share],
  );
