// Search, and how the views come to what is sought or selected.
import assert from "node:assert/strict";
import {
  ask,
  comesTo,
  currentRow,
  eventually,
  isInView,
  LAPTOP,
  LUA,
  namesIn,
  openTab,
  pointAt,
  press,
  rowNamed,
  rowsOf,
  test,
  type,
  valueOf,
  withPage,
  write,
} from "./harness.js";

const foundCost = (page) => valueOf(page.locator("output data"));
const chain = (prefix, length) => Array.from({ length }, (_, i) => prefix + i).join(";");

test("a search gives the cost that --focus keeps", () =>
  withPage([LUA], async (page) => {
    await page.getByLabel("Search").fill("^fib$|gsub");
    await comesTo(
      () => valueOf(page.locator("output data")),
      ask("report", LUA, "--focus", "^fib$|gsub").total,
    );
    assert.deepEqual(
      (await rowsOf(page, "Functions")).map(({ name }) => name),
      ["fib", "string.gsub"],
    );
  }));

test("an exact name wins over a pattern, and spaces around a search do not count", () => {
  const file = write("gc.folded", "main;(gc) 70\nmain;gcd 9\nmain;find 20\nmain;finder 1\n");
  return withPage([file], async (page) => {
    for (const [text, cost, names] of [
      ["(gc)", 70, ["(gc)"]],
      ["find ", 20, ["find"]],
      ["fin", 21, ["find", "finder"]],
    ]) {
      await page.getByLabel("Search").fill(text);
      await comesTo(() => foundCost(page), cost);
      assert.deepEqual(await namesIn(page, "Functions"), names);
    }
  });
});

test("a search says when its matches are folded away, and unfolds them", () =>
  withPage([LUA], async (page) => {
    await page.getByLabel("Search").fill("lua_pushvalue");
    await comesTo(() => foundCost(page), ask("report", LUA, "--focus", "lua_pushvalue").total);
    await press(page, "in folded frames");
    await comesTo(() => namesIn(page, "Functions"), ["lua_pushvalue"]);
  }));

test("the tree opens on each match in turn, and on the function that the table selects", () => {
  const stacks = [`${chain("big", 60)} 900`, "a;b;needle 30", "c;d;e;needle 20", "f;g;rare 1"];
  return withPage(
    [write("needles.folded", `${stacks.join("\n")}\n`)],
    async (page) => {
      const comesToRow = (name, total) =>
        eventually(async () => {
          const row = currentRow(page, "Call tree");
          assert.equal(await row.locator("bdi").first().textContent(), name);
          assert.equal(await valueOf(row.locator("data").first()), total);
          assert.ok(await isInView(row));
        });
      await openTab(page, "Call tree");
      await page.getByLabel("Search").fill("need");
      await comesToRow("needle", 30);
      for (const total of [20, 30]) {
        await type(page, "Enter");
        await comesToRow("needle", total);
      }
      await type(page, "Escape");
      await rowNamed(page, "Functions", "rare").click();
      await comesToRow("rare", 1);
      await press(page, "Inverted");
      await rowNamed(page, "Functions", "needle").click();
      await comesToRow("needle", 50);
    },
    LAPTOP,
  );
});

test("the flame graph scrolls to a match", () =>
  withPage([write("well.folded", `${chain("f", 200)};bottom 5\n`)], async (page) => {
    await page.getByLabel("Search").fill("bottom");
    await comesTo(() => page.locator(".flame").evaluate(({ scrollTop }) => scrollTop > 0), true);
    assert.equal(await pointAt(page, 201, 0.5), "bottom");
  }));
