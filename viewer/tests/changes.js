// A comparison has the figures of `seam diff`.
import assert from "node:assert/strict";
import {
  agreesWith,
  ask,
  colorAt,
  comesTo,
  eventually,
  LUA,
  openTab,
  pointAt,
  press,
  record,
  rowNamed,
  rowsOf,
  seam,
  selected,
  showsAt,
  sorted,
  test,
  withPage,
  write,
} from "./harness.js";

const changesIn = async (page) =>
  sorted((await rowsOf(page, "Functions")).map((row) => [row.name, row.Self, row.Total]));
const changesOf = (diff) =>
  sorted(diff.functions.map((row) => [row.name, row.self.change, row.total.change]));

test("a comparison has the diff's changes, with noise in grey", () => {
  const base = write("base.folded", "main;grows 1000\nmain;steady 3000\nmain;goes 800\n");
  const next = write("next.folded", "main;grows 4000\nmain;steady 3020\n");
  return withPage([next, "--base", base], async (page) => {
    await comesTo(() => changesIn(page), changesOf(ask("diff", base, next)));
    const redness = async (depth, share) => {
      const [red, , blue] = await colorAt(page, depth, share);
      return Math.abs(red - blue) < 20 ? "grey" : red > blue ? "orange" : "blue";
    };
    const frames = [
      ["steady", 0.3, "grey"],
      ["grows", 0.7, "orange"],
      ["goes", 0.97, "blue"],
    ];
    for (const depth of [2, 1]) {
      for (const [name, share, color] of frames) {
        await eventually(async () => assert.equal(await redness(depth, share), color));
        assert.equal(await pointAt(page, depth, share), name);
      }
      await press(page, "Inverted");
    }
    await openTab(page, "Flame graph");
    await agreesWith(page, ask("report", next));
  });
});

test("a change has its margin and a mark for noise, and only what is absent is gone", () => {
  const base = write(
    "before.folded",
    "main;thins 900\nmain;thins;leaf 100\nmain;steady 3000\nmain;goes 800\n",
  );
  const next = write("after.folded", "main;thins;leaf 100\nmain;steady 3020\nmain;comes 700\n");
  return withPage([next, "--base", base], async (page) => {
    const selfOf = (name) => rowNamed(page, "Functions", name).locator(".difference").first();
    assert.deepEqual(await page.locator(".side").allTextContents(), [
      `base: ${base}`,
      `new: ${next}`,
    ]);
    const text = seam("diff", base, next);
    for (const [name, mark] of [
      ["goes", "gone"],
      ["comes", "new"],
      ["thins", "−100.0%"],
      ["steady", "noise"],
    ]) {
      const [, margin] = text.match(new RegExp(`(±\\S+) .* ${name}`));
      assert.deepEqual((await selfOf(name).textContent()).split(" ").slice(1), [margin, mark]);
    }
    for (const [name, sides] of [
      ["thins", /^self 900 → 0 .*, total 1,000 → 100 /],
      ["goes", /^self 800 → 0 .* gone, total 800 → 0 /],
    ]) {
      await rowNamed(page, "Functions", name).click();
      await comesTo(() => selected(page), name);
      assert.match(await page.locator(".figures").textContent(), sides);
    }
  });
});

test("either side may be a directory of runs, and --function lists as in the diff", async () => {
  for (const run of [0, 1, 2]) {
    write(`old/${run}.folded`, `main;grows ${1000 + 30 * run}\nmain;steady ${3000 - 60 * run}\n`);
    write(`new/${run}.folded`, `main;grows ${2000 + 90 * run}\nmain;steady ${2900 + 30 * run}\n`);
  }
  await withPage(["new", "--base", "old"], async (page) => {
    await comesTo(() => changesIn(page), changesOf(ask("diff", "old", "new")));
    assert.deepEqual(await page.locator(".side").allTextContents(), [
      "base: old/0.folded and 2 more",
      "new: new/0.folded and 2 more",
    ]);
    await openTab(page, "Flame graph");
    await agreesWith(page, ask("report", "new/2.folded"));
  });
  await withPage(["new", "--base", "old", "--function", "grows"], async (page) => {
    await comesTo(
      () => changesIn(page),
      changesOf(ask("diff", "old", "new", "--function", "grows")),
    );
    assert.equal(await pointAt(page, 1, 0.5), "main");
  });
});

test("a base from before start-up frames were marked shares its paths with a new run", () => {
  const program = "local function spin() for _ = 1, 2e7 do end end spin()";
  const file = record("spin.seam", "--", "lua5.4", write("layers.lua", program));
  return withPage([file, "--base", LUA], async (page) => {
    await showsAt(page, 1, "(main chunk)");
    assert.match(await page.locator(".tip .sides").textContent(), /^1\.\d+ s → [1-9]/);
  });
});
