// Each view has the figures of `seam report`.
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
  valueOf,
  withPage,
  write,
} from "./harness.js";

async function hasNeighbours(page, file, name) {
  const { callers } = ask("report", file, "--view", "callers", "--function", name);
  await rowNamed(page, "Functions", name).click();
  for (const [title, relation] of [
    ["Callers", "caller"],
    ["Callees", "callee"],
  ]) {
    const expected = callers.filter((row) => row.relation === relation);
    await comesTo(
      async () =>
        sorted((await rowsOf(page, title)).map((row) => [row.name, row.Total, row.Calls ?? 0])),
      sorted(expected.map((row) => [row.function, row.total, row.calls ?? 0])),
    );
  }
}

test("the layers and the functions are the report's, under each filter", () =>
  withPage([LUA], async (page) => {
    const report = ask("report", LUA);
    await agreesWith(page, report);
    for (const [layer, value] of Object.entries(report.layers)) {
      assert.equal(await valueOf(page.getByRole("button", { name: layer }).locator("data")), value);
    }
    await press(page, "VM frames");
    await agreesWith(page, ask("report", LUA, "--vm"));
    await press(page, "VM frames");
    await press(page, "gc");
    await page.getByRole("button", { name: "native" }).click({ modifiers: ["Shift"] });
    await agreesWith(page, ask("report", LUA, "--layer", "gc,native"));
    await press(page, "Clear filters");
    await agreesWith(page, report);
  }));

test("the call tree is the report's, and inverted it starts from the self costs", () =>
  withPage([LUA], async (page) => {
    const report = ask("report", LUA, "--view", "tree", "--top", "0");
    const known = sorted(report.tree.map((node) => [node.function, node.total, node.self]));
    await openTab(page, "Call tree");
    await rowNamed(page, "Call tree", "fib").waitFor();
    for (const { name, Total, Self } of await rowsOf(page, "Call tree")) {
      assert.ok(known.includes([name, Total, Self].join()), name);
    }
    await press(page, "Inverted");
    await doubleClick(page, rowNamed(page, "Call tree", "hot_line"));
    const { name, self } = ask("report", LUA).functions[0];
    await comesTo(
      async () => (await rowsOf(page, "Call tree")).slice(0, 2).map((row) => [row.name, row.Self]),
      [
        [name, self],
        ["(main chunk)", self],
      ],
    );
  }));

test("a function has its callers, its callees and the cost of each line", () =>
  withPage([LUA], async (page) => {
    await hasNeighbours(page, LUA, "table.sort");
    await rowNamed(page, "Callees", "before").click();
    await rowNamed(page, "Callers", "table.sort").waitFor();
    await rowNamed(page, "Functions", "fib").click();
    await page.getByText("return fib(n - 1) + fib(n - 2)").waitFor();
    const { lines } = ask("report", LUA).functions.find(({ name }) => name === "fib");
    const rows = (await rowsOf(page, "Source")).filter((row) => row.Total);
    assert.deepEqual(
      sorted(rows.map((row) => [row.position, row.Self, row.Total])),
      sorted(lines.map((row) => [row.line, row.self, row.total])),
    );
  }));

test("scopes have their calls and volume, and each metric can be chosen", async () => {
  const parse = [
    'exec "$0" <"$1"',
    join(BUILD, "examples/parser/parser"),
    inProject("examples/parser/requests.txt"),
  ];
  record("scopes.seam", "--", "sh", "-c", ...parse);
  await withPage(["scopes.seam", "--metric", "calls"], async (page) => {
    const report = ask("report", "scopes.seam", "--metric", "calls");
    const { name, calls, volume } = report.functions.find((row) => row.volume > 0);
    await agreesWith(page, report);
    await rowNamed(page, "Functions", name).click();
    const [many, much] = [calls, volume].map((value) => value.toLocaleString("en-US"));
    await page.getByText(new RegExp(` ${many} calls?, volume ${much}$`)).waitFor();
    assert.equal(await page.locator(".timeline").count(), 0);
    await page.getByLabel("Metric").selectOption("volume");
    await agreesWith(page, ask("report", "scopes.seam", "--metric", "volume"));
    await page.getByLabel("Metric").selectOption("time");
    await agreesWith(page, ask("report", "scopes.seam", "--metric", "time"));
  });
});

test("a call graph keeps its exact totals and calls, and says that its stacks are an estimate", () => {
  const file = write(
    "callgrind.out",
    [
      "events: Ir Dr",
      "fl=a.c",
      "fn=main",
      "1 10 1",
      "cfn=left",
      "calls=2 5",
      "2 130 7",
      "cfn=right",
      "calls=1 8",
      "3 320 4",
      "fn=left",
      "5 30 5",
      "cfn=leaf",
      "calls=4 11",
      "6 100 2",
      "fn=right",
      "8 20 1",
      "cfn=leaf",
      "calls=9 11",
      "9 300 3",
      "fn=leaf",
      "11 400 5",
      "",
    ].join("\n"),
  );
  return withPage([file], async (page) => {
    await agreesWith(page, ask("report", file));
    await page.getByText("The stacks are an estimate").waitFor();
    await hasNeighbours(page, file, "right");
    await page.getByLabel("Metric").selectOption("Dr");
    await agreesWith(page, ask("report", file, "--metric", "Dr"));
  });
});

test("a shell's trace, under the command's own filter", () => {
  const words = [inProject("tests/traces/bash-rich.log"), "--from", "10ms"];
  return withPage(words, (page) => agreesWith(page, ask("report", ...words)));
});

test("the page says what the command's filters have kept, as the report does", async () => {
  for (const filter of [
    ["--exclude", "fib"],
    ["--from", "0.1s"],
  ]) {
    const [sentence] = seam("report", LUA, ...filter)
      .replaceAll("\n", " ")
      .match(/Shares are .*? of the profile\./);
    await withPage([LUA, ...filter], async (page) => {
      assert.equal(
        (await page.locator(".kept").textContent()).trim(),
        `${sentence} ${filter.join(" ")}`,
      );
      await agreesWith(page, ask("report", LUA, ...filter));
    });
  }
  await withPage([LUA], async (page) => assert.equal(await page.locator(".kept").count(), 0));
});

test("--function lists some functions and keeps every sample, as in the report", () =>
  withPage([LUA, "--function", "fib|gsub"], async (page) => {
    await agreesWith(page, ask("report", LUA, "--function", "fib|gsub"));
    await press(page, "List only");
    await agreesWith(page, ask("report", LUA));
  }));

test("a caller has the place of its call, and a click goes to that line", () => {
  const file = write(
    "calls.austin",
    [
      "# austin: 3.6.0",
      "# mode: wall",
      "P1;T1;a.py:main:3 90",
      "P1;T1;a.py:main:7;a.py:leaf:20 8",
      "P1;T1;a.py:main:5;a.py:leaf:20 2",
      "",
    ].join("\n"),
  );
  return withPage([file], async (page) => {
    await rowNamed(page, "Functions", "leaf").click();
    await rowNamed(page, "Callers", "a.py:7").click();
    await comesTo(() => selected(page), "main");
    assert.equal((await currentRow(page, "Source").locator("code").textContent()).trim(), "7");
  });
});

test("counts are written in full, and a note says that a filter hides them", async () => {
  const calls =
    "events: Ir\nfl=a.c\nfn=main\n1 10\ncfn=leaf\ncalls=7049155 5\n2 130\nfn=leaf\n5 130\n";
  await withPage([write("many.callgrind", calls)], async (page) => {
    await grid(page, "Functions").getByText("7,049,155", { exact: true }).click();
    await page.locator(".details").getByText("7,049,155 calls").waitFor();
  });
  const file = inProject("tests/releases/0.2/lua-calls.seam");
  await withPage([file, "--metric", "cpu"], async (page) => {
    await agreesWith(page, ask("report", file, "--metric", "cpu"));
    const note = page.getByText("so a filter hides them");
    assert.equal(await note.count(), 0);
    await page.getByLabel("To, in").fill("20ms");
    await type(page, "Enter");
    await note.waitFor();
  });
});

test("the commands and their runs are those of --view processes", () => {
  const script = "for time in 0.03 0.09 0.06 0.04 0.07; do sleep $time; done; cat </dev/null; :";
  const file = record("commands.seam", "--", "bash", "--norc", "-c", script);
  const figuresOf = (row) => [row.name, row.Runs, row.Wall, row.CPU];
  return withPage([file], async (page) => {
    const { processes } = ask("report", file, "--view", "processes", "--sort", "total");
    await openTab(page, "Commands");
    await comesTo(
      async () => (await rowsOf(page, "Commands")).map(figuresOf).map((row) => row.slice(1)),
      processes.map((row) => [row.runs, row.wall, row.cpu]),
    );
    await doubleClick(page, rowNamed(page, "Commands", "sleep"));
    const { runs } = ask("report", file, "--view", "processes", "--details", "--sort", "total");
    const sleeps = runs.filter((row) => row.command === "sleep");
    await comesTo(
      async () =>
        (await rowsOf(page, "Commands")).filter(({ name }) => /^sleep ./.test(name)).map(figuresOf),
      sleeps.map((row) => [row.arguments, 0, row.wall, row.cpu]),
    );
    // A fork that was sampled before its exec is a run of its own, with the same pid.
    const alone = sleeps.find(({ pid }) => runs.filter((row) => row.pid === pid).length === 1);
    await rowNamed(page, "Commands", alone.arguments).click();
    await press(page, "Keep only");
    await openTab(page, "Functions");
    await agreesWith(page, ask("report", file, "--thread", `${alone.pid}`));
  });
});
