// The timeline: its lanes, and the filters that it sets.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  agreesWith,
  ask,
  BUILD,
  comesTo,
  eventually,
  inProject,
  isInView,
  LAPTOP,
  LUA,
  pointAt,
  press,
  record,
  seam,
  test,
  type,
  valueOf,
  withPage,
  write,
} from "./harness.js";

const lane = (page, text) => page.locator(".lane", { hasText: text }).first();
const laneNames = (page) => page.locator(".lane .label bdi").allTextContents();

/** The columns of a lane's canvas that have a solid colour, as shares of its width. */
const paintedIn = (row) =>
  row.locator("canvas").evaluate((canvas) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const solid = [...data.keys()].filter((i) => i % 4 === 3 && data[i] > 128);
    return [...new Set(solid.map((i) => (i >> 2) % width))].map((x) => x / width);
  });

async function enter(page, end, text) {
  await page.getByLabel(`${end}, in`).fill(text);
  await type(page, "Enter");
}

const rangeOf = (page) =>
  Promise.all(["From", "To"].map((end) => page.getByLabel(`${end}, in`).inputValue()));

const span = (pid, tid, name, ts, dur) => ({ ph: "X", pid, tid, name, ts, dur });

test("a range that is dragged filters everything, as --from and --to do", () =>
  withPage([LUA], async (page) => {
    const { x, y, width } = await page.locator(".plot canvas").first().boundingBox();
    await page.mouse.move(Math.round(x + 0.7 * width), y + 5);
    await page.mouse.down();
    await page.mouse.move(Math.round(x + 0.2 * width), y + 5);
    await page.mouse.up();
    await page.getByRole("button", { name: "Clear filters" }).waitFor();
    const [from, to] = await rangeOf(page);
    const report = ask("report", LUA, "--from", `${from}s`, "--to", `${to}s`);
    assert.ok(Math.abs(report.total / ask("report", LUA).total - 0.5) < 0.05);
    await agreesWith(page, report);
    assert.equal(await pointAt(page, 0, 0.5), "all");
    assert.equal(await valueOf(page.locator(".tip data")), report.total);
  }));

test("the timeline has the collector's pauses and the heap's size", async () => {
  record("gc.seam", "--", join(BUILD, "examples/vm/vm"), inProject("examples/vm/demo.lisp"));
  const [{ name, count }] = ask("report", "gc.seam", "--view", "vm").vm.collections;
  await withPage(["gc.seam"], async (page) => {
    await page.locator(".lane", { hasText: `${name}×${count.toLocaleString("en-US")}` }).waitFor();
  });
  const churn = "local kept = {} for i = 1, 2e6 do kept[i % 200000 + 1] = { i } end";
  record("heap.seam", "--", "lua5.4", "-e", churn);
  await withPage(["heap.seam"], (page) =>
    eventually(async () => assert.ok((await paintedIn(lane(page, "heap bytes"))).length > 0)),
  );
});

test("a track keeps its thread or its process, and a range cuts spans", () => {
  const events = [
    span(1, 11, "read", 0, 900),
    span(1, 12, "parse", 500.25, 300),
    span(2, 21, "send", 700, 600),
  ];
  const file = write("trace.json", JSON.stringify(events));
  return withPage([file], async (page) => {
    await page.locator(".timeline").getByRole("button", { name: "(unnamed) 12" }).click();
    await agreesWith(page, ask("report", file, "--thread", "12"));
    await page.getByTitle("pid 1").click();
    await comesTo(() => valueOf(page.locator(".whole data")), 1_200_000);
    await page.getByLabel("Thread", { exact: true }).selectOption({ label: "(unnamed) 21" });
    await agreesWith(page, ask("report", file, "--thread", "21"));
    await press(page, "Clear filters");
    await page.getByLabel("From, in").fill("0,0006");
    await page.getByLabel("To, in").fill("0.00085");
    await page.keyboard.press("Enter");
    await agreesWith(page, ask("report", file, "--from", "600us", "--to", "850us"));
  });
});

test("a range is typed in either order and with units, and the lanes' totals follow it", () => {
  const file = write(
    "two.json",
    JSON.stringify([span(1, 11, "a", 0, 1e6), span(1, 12, "b", 1e4, 54e4)]),
  );
  return withPage([file], async (page) => {
    await enter(page, "From", "0.1");
    await enter(page, "To", "0.2");
    await enter(page, "From", "0.5");
    await enter(page, "To", "0.6");
    await comesTo(() => rangeOf(page), ["0.5", "0.6"]);
    const totals = ["All threads", "(unnamed) 11", "(unnamed) 12"].map((name) =>
      valueOf(lane(page, name).locator("data")),
    );
    assert.deepEqual(await Promise.all(totals), [150e6, 100e6, 50e6]);
    await enter(page, "From", "400ms");
    await comesTo(() => rangeOf(page), ["0.4", "0.6"]);
    for (const bad of ["soon", "7"]) {
      await enter(page, "From", bad);
      await page.getByRole("alert").waitFor();
      assert.deepEqual(await rangeOf(page), ["0.4", "0.6"]);
    }
    await enter(page, "To", "0.3");
    await comesTo(() => rangeOf(page), ["0", "0.3"]);
    assert.equal(await page.getByRole("alert").count(), 0);
  });
});

test("a script has a lane for each command, with all of its runs", () => {
  const script =
    "for i in {1..15}; do (sleep 0.02); done; tr a b </dev/zero | head -c 30M >/dev/null; :";
  const file = record("script.seam", "--", "bash", "--norc", "-c", script);
  return withPage([file], async (page) => {
    const names = (await laneNames(page)).map((name) => name.replace(/ pid \d+$/, ""));
    for (const name of ["sleep ×15", "tr"]) assert.ok(names.includes(name), `${name} in ${names}`);
    const { x, y, width } = await lane(page, "sleep ×15").locator("canvas").boundingBox();
    await eventually(async () => {
      const painted = (await paintedIn(lane(page, "sleep ×15"))).sort();
      await page.mouse.move(Math.round(x + painted[painted.length >> 1] * width), y + 5);
      assert.deepEqual(await page.locator(".tip code").allTextContents(), ["sleep 0.02"]);
    });
    await lane(page, "sleep ×15")
      .getByRole("button", { name: /^sleep/ })
      .click();
    const value = await valueOf(lane(page, "sleep ×15").locator("data"));
    await comesTo(() => valueOf(page.locator(".whole data")), value);
    assert.ok(value >= ask("report", file, "--thread", "sleep").total);
  });
});

test("the busy thread is in view among many, and the panel can grow", () => {
  const program = `import threading
done = threading.Event()
for _ in range(12):
    threading.Thread(target=done.wait).start()
busy = threading.Thread(target=lambda: print([[i] for i in range(600000)] and threading.get_native_id()))
busy.start()
busy.join()
done.set()`;
  const tid = seam(
    "record",
    "-q",
    "-o",
    "pool.seam",
    "--clock",
    "wall",
    "--",
    "python3",
    "-c",
    program,
  ).trim();
  return withPage(
    ["pool.seam"],
    async (page) => {
      assert.ok(await isInView(lane(page, new RegExp(` ${tid}`)).locator(".label")));
      await lane(page, "idle threads").locator(".fold").click();
      await lane(page, "Thread-12").waitFor({ state: "attached" });
      const heightOf = async () => (await page.locator(".timeline").boundingBox()).height;
      const before = await heightOf();
      await page.getByRole("separator").focus();
      await type(page, "ArrowDown");
      await comesTo(async () => (await heightOf()) > before + 30, true);
    },
    LAPTOP,
  );
});

test("a gauge is in view above many threads", () => {
  const events = Array.from({ length: 30 }, (_, i) => span(1, i + 1, "work", i, 1000));
  const gauge = (ts, value) => ({ ph: "C", pid: 1, name: "queue", ts, args: { value } });
  const file = write("gauge.json", JSON.stringify([...events, gauge(10, 1), gauge(900, 5)]));
  return withPage(
    [file],
    async (page) => assert.ok(await isInView(lane(page, "queue").locator(".label"))),
    LAPTOP,
  );
});
