// What must stay in view and in reach, on a laptop and on a phone.
import assert from "node:assert/strict";
import {
  comesTo,
  currentRow,
  doubleClick,
  doubleClickAt,
  frameAt,
  grid,
  isInView,
  LAPTOP,
  openTab,
  PHONE,
  rowNamed,
  selected,
  showsAt,
  test,
  type,
  withPage,
  write,
} from "./harness.js";

const trunk = (length) => Array.from({ length }, (_, i) => `f${i}`).join(";");
const widthOf = async (locator) => (await locator.boundingBox()).width;

test("a double click zooms or unfolds, though its first click opens a panel over the spot", async () => {
  for (const [viewport, depth] of [
    [LAPTOP, 22],
    [PHONE, 12],
  ]) {
    const stacks = `${trunk(depth - 1)};left 95\n${trunk(depth - 1)};right;under 5\n`;
    const file = write(`tall${depth}.folded`, stacks);
    await withPage(
      [file],
      async (page) => {
        await doubleClickAt(page, ...(await frameAt(page, depth, 0.98)));
        await comesTo(() => selected(page), "right");
        await type(page, "Escape");
        await showsAt(page, depth, "right");
        await openTab(page, "Call tree");
        await doubleClick(page, rowNamed(page, "Call tree", "right"));
        await comesTo(() => grid(page, "Call tree").getAttribute("aria-rowcount"), `${depth + 3}`);
        assert.equal(await selected(page), "right");
      },
      viewport,
    );
  }
});

test("on a phone, the row that the keyboard moves to is not behind the panel", () => {
  const stacks = Array.from({ length: 60 }, (_, i) => `main;f${i} ${100 - i}\n`);
  return withPage(
    [write("wide.folded", stacks.join(""))],
    async (page) => {
      await grid(page, "Functions").focus();
      for (const [key, name] of [
        ["ArrowDown", "f0"],
        ["PageDown"],
        ["PageDown"],
        ["End", "main"],
        ["Home", "f0"],
      ]) {
        await type(page, key);
        if (name) await comesTo(() => selected(page), name);
        await comesTo(() => isInView(currentRow(page, "Functions")), true);
      }
    },
    PHONE,
  );
});

test("a deep tree has its names in view", async () => {
  for (const viewport of [LAPTOP, PHONE]) {
    await withPage(
      [write("deep60.folded", `${trunk(60)} 1\n`)],
      async (page) => {
        await openTab(page, "Call tree");
        for (const name of ["f30", "f59"]) {
          await page.getByLabel("Search").fill(name);
          const label = currentRow(page, "Call tree").getByText(name, { exact: true });
          await comesTo(() => isInView(label), true);
          assert.ok(await label.evaluate((each) => each.scrollWidth <= each.clientWidth));
        }
      },
      viewport,
    );
  }
});

test("large amounts keep apart from their shares, and long names keep their ends", () => {
  const names = ["Read", "Write"].map(
    (end) => `example.com/some/rather/long/module/path/internal/storage.(*Segment).${end}`,
  );
  const events = names.map((name, i) => ({ ph: "X", pid: 1, tid: i, name, ts: 0, dur: 4066586e6 }));
  return withPage(
    [write("long.json", JSON.stringify(events))],
    async (page) => {
      const row = rowNamed(page, "Functions", names[0]);
      const gap = await row
        .locator(".share")
        .first()
        .evaluate((share) => {
          const [percent, amount] = [...share.children].slice(1).map((part) => {
            const range = document.createRange();
            range.selectNodeContents(part);
            return range.getBoundingClientRect();
          });
          return amount.left - percent.right;
        });
      assert.ok(gap >= 4, `${gap}`);
      const [start, end] = await row.locator(".cut > *").all();
      assert.match(await end.textContent(), /\(\*Segment\)\.Read$/);
      const widthOfText = (element) => {
        const range = document.createRange();
        range.selectNodeContents(element);
        return range.getBoundingClientRect().width;
      };
      assert.ok((await end.evaluate(widthOfText)) < (await widthOf(end)) + 1);
      assert.ok((await widthOf(start)) > 20 && (await isInView(end)));
    },
    LAPTOP,
  );
});
