// The VM report has the figures of `--view vm`, and the listings those of `seam annotate`.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  agreesWith,
  ask,
  BUILD,
  comesTo,
  currentRow,
  doubleClick,
  grid,
  inProject,
  LUA,
  namesIn,
  openTab,
  press,
  record,
  rowNamed,
  rowsOf,
  seam,
  selected,
  sorted,
  test,
  type,
  withPage,
  write,
} from "./harness.js";

const vmParts = (page) =>
  page.locator(".vm-report .part .share").evaluateAll((all) => all.map(({ value }) => +value));
const partsOf = ({ vm }) =>
  Object.values(vm.parts)
    .map(({ self }) => self)
    .filter(Boolean);

/** Walks down a listing, since only the rows in view are rendered. */
async function costsByPosition(page, title) {
  const costs = new Map();
  const count = await grid(page, title).getAttribute("aria-rowcount");
  for (let row = 0; row < count; row += 25) {
    await grid(page, title).evaluate((table, top) => table.scrollTo(0, top), row * 22);
    await page
      .locator(`[aria-label="${title}"] [aria-rowindex="${Math.min(row + 24, count)}"]`)
      .waitFor();
    for (const { position, Self } of await rowsOf(page, title)) {
      if (position && Self) costs.set(position, Self);
    }
  }
  return sorted([...costs]);
}

function annotated(file, name, level, positionOf) {
  const { listings } = ask("annotate", file, name, "--level", level);
  const rows = listings.flatMap((listing) => listing.rows).filter((row) => row.self > 0);
  const placed = rows.filter((row) => positionOf(row) !== undefined);
  assert.ok(placed.length > 0);
  return sorted(placed.map((row) => [positionOf(row), row.self]));
}

test("a JIT's function leads from source to bytecode and machine code", async () => {
  record(
    "jit.seam",
    "--",
    join(BUILD, "examples/vm/vm"),
    "--jit",
    "65536",
    inProject("examples/vm/demo.lisp"),
  );
  const report = ask("report", "jit.seam", "--view", "vm");
  const { label } = report.vm.parts.generated.functions[0];
  await withPage(["jit.seam"], async (page) => {
    await agreesWith(page, report);
    await openTab(page, "VM report");
    await comesTo(() => vmParts(page), partsOf(report));
    await rowNamed(page, "VM report", label).click();
    await doubleClick(page, grid(page, "Source").locator("[aria-selected=true]"));
    assert.deepEqual(
      await costsByPosition(page, "Bytecode"),
      annotated("jit.seam", label, "bytecode", (row) => row.offset),
    );
    await openTab(page, "Machine code");
    assert.deepEqual(
      await costsByPosition(page, "Machine code"),
      annotated("jit.seam", label, "asm", (row) => row.opcode && row.address.slice(2)),
    );
  });
});

test("the VM report has the text's shares, subtotals and samples, under a range too", () =>
  withPage([LUA], async (page) => {
    const figuresOf = (text) => text.match(/[\d<][\d.,]*%?/g);
    await openTab(page, "VM report");
    for (const filter of [[], ["--to", "0.2"]]) {
      if (filter.length > 0) await page.getByLabel("To, in").fill("0.2");
      await type(page, "Tab");
      const [, table] = seam("report", LUA, "--view", "vm", ...filter).match(/of all\n(.*?)\n\n/s);
      const shown = page.getByRole("table", { name: "Samples" }).locator("td");
      await comesTo(
        async () => figuresOf((await shown.allTextContents()).join(" ")),
        figuresOf(table),
      );
      const report = ask("report", LUA, "--view", "vm", ...filter);
      assert.deepEqual(await vmParts(page), partsOf(report));
      const known = sorted(
        Object.values(report.vm.parts).flatMap((part) =>
          part.functions.map((row) => [row.label.split(" (")[0], row.self, row.samples]),
        ),
      );
      const rows = (await rowsOf(page, "VM report")).filter(
        ({ name }) => !/code$|^Elsewhere|^In no|more functions$/.test(name),
      );
      assert.ok(rows.length > 0);
      for (const row of rows)
        assert.ok(known.includes([row.name, row["Of all"], row.Samples].join()), row.name);
    }
  }));

test("the keyboard selects in the VM report", () =>
  withPage([LUA], async (page) => {
    await openTab(page, "VM report");
    await grid(page, "VM report").focus();
    await type(page, "ArrowDown", "ArrowDown");
    await comesTo(() => selected(page), (await namesIn(page, "VM report"))[1]);
  }));

test("a bytecode of a Java method leads to its own machine code", async () => {
  const source = `public class Mix {
    static long mix(long a, long b) { return (a * 31 + b) / (b | 1) ^ (a >>> 7) * b; }
    public static void main(String[] arguments) {
        long sum = 0;
        for (int i = 0; i < 30_000_000; i++) sum += mix(sum, i);
        System.out.println(sum);
    }
}`;
  const flags = ["-XX:TieredStopAtLevel=1", "-XX:-Inline"];
  const file = record("mix.seam", "--", "java", ...flags, write("Mix.java", source));
  const [{ rows }] = ask("annotate", file, "Mix.mix", "--level", "asm").listings;
  const bytecodes = [...new Set(rows.map((row) => row.bytecode))].filter(Number.isInteger);
  assert.ok(bytecodes.length > 1);
  await withPage([file], async (page) => {
    await rowNamed(page, "Functions", "Mix.mix").click();
    for (const offset of [bytecodes[0], bytecodes.at(-1)]) {
      await openTab(page, "Bytecode");
      await doubleClick(
        page,
        grid(page, "Bytecode").locator("code .faint", { hasText: new RegExp(`^ *${offset}$`) }),
      );
      const address = await currentRow(page, "Machine code").locator("code .faint").textContent();
      assert.equal(rows.find((row) => row.address === `0x${address}`).bytecode, offset);
      /* The table draws only the rows in view, and the remark may be some way above this one. */
      const code = grid(page, "Machine code");
      const remark = code.getByText(new RegExp(`; bytecode ${offset}\\b`));
      for (let left = rows.length; left > 0 && (await remark.count()) === 0; left--) {
        await code.press("ArrowUp");
      }
      await remark.first().waitFor();
    }
  });
});

test("a trace of LuaJIT's shows among the VM's frames, with its machine code", () => {
  const loop = "local x = 0 for i = 1, 5e7 do x = (x + i) % 7 end";
  const file = record("trace.seam", "--", "luajit", write("loop.lua", loop));
  const report = ask("report", file, "--vm");
  const { name } = report.functions[0];
  assert.match(name, /^trace \d+ at loop.lua:1$/);
  return withPage([file], async (page) => {
    await agreesWith(page, ask("report", file));
    await openTab(page, "VM report");
    await comesTo(() => vmParts(page), partsOf(ask("report", file, "--view", "vm")));
    await press(page, "VM frames");
    await agreesWith(page, report);
    await rowNamed(page, "Functions", name).click();
    await openTab(page, "Machine code");
    assert.deepEqual(
      await costsByPosition(page, "Machine code"),
      annotated(file, name, "asm", (row) => row.opcode && row.address.slice(2)),
    );
  });
});
