// The first screen, the user's code and packages: all as `seam report` has them.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import {
  agreesWith,
  ask,
  BROWSER,
  comesTo,
  currentRow,
  doubleClick,
  eventually,
  grid,
  inProject,
  isInView,
  LAPTOP,
  namesIn,
  openTab,
  pointAt,
  press,
  record,
  rowNamed,
  rowsOf,
  seam,
  selected,
  sorted,
  test,
  valueOf,
  withFirstScreen,
  withPage,
  write,
} from "./harness.js";

const filesIn = (folder, pattern) =>
  readdirSync(inProject(folder))
    .filter((name) => pattern.test(name))
    .map((name) => inProject(`${folder}/${name}`));

let shop;

/** A program whose handler runs deep inside a framework, while other threads idle. */
function recordShop() {
  const layers = Array.from({ length: 30 }, (_, i) => `def layer${i}(f): return layer${i + 1}(f)`);
  write("site-packages/frame/__init__.py", `${layers.join("\n")}\ndef layer30(f): return f()\n`);
  write("helpers.py", "def count():\n    return sum(i * i for i in range(900000))\n");
  const program = `import difflib, sys, threading
sys.path.append("site-packages")
import frame, helpers
def handler():
    for _ in range(12):
        difflib.SequenceMatcher(None, "abcde" * 39, "badce" * 39).ratio()
    kept = [[i] for i in range(300000)]
    return helpers.count()
for _ in range(3):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
frame.layer0(handler)
`;
  shop ??= record(
    "shop.seam",
    "--clock",
    "wall",
    "--",
    "/usr/bin/python3",
    write("shop.py", program),
  );
  return shop;
}

/** Each rendered row's place, cost and destination. */
const linesIn = (page, table) =>
  grid(page, table)
    .locator(".rows .row")
    .evaluateAll((rows) =>
      rows.map((row) => [
        row.querySelector(".name").textContent.split(":").at(-1),
        +row.querySelector("data").value,
        row.querySelector(".place").textContent.replace("mostly in ", "") || "itself",
      ]),
    );

async function hasLines(page, ...words) {
  const { mine, total } = ask("report", ...words, "--view", "mine", "--top", "0");
  const outside = total - mine.reduce((all, row) => all + row.own, 0);
  assert.ok(mine.length > 0);
  await eventually(async () => {
    const rows = await linesIn(page, "Your lines");
    if (outside > 0) assert.deepEqual(rows.pop().slice(0, 2), ["outside your code", outside]);
    assert.deepEqual(sorted(rows), sorted(mine.map((row) => [row.line, row.own, row.mostly_in])));
  });
}

async function hasSummary(page, ...words) {
  const { hot_path: path, findings, thread_roles: roles } = ask("report", ...words);
  await comesTo(() => valueOf(page.locator(".whole data")), roles.working);
  assert.deepEqual(
    await page.locator(".findings p, .findings code").allTextContents(),
    // The commands in JSON name no file.
    findings.flatMap(({ text, command }) => [
      text,
      command.replace(/^seam (?!record)\w+/, (start) => `${start} ${words[0]}`),
    ]),
  );
  assert.deepEqual(
    (await rowsOf(page, "Hot path")).map((row) => [row.title.split("  ")[0], row.Total]),
    path.map((row) => [row.function, row.total]),
  );
  return findings;
}

test("the page opens on the report's findings, hot path and lines, for each metric", () =>
  withFirstScreen([recordShop()], async (page) => {
    const findings = await hasSummary(page, shop);
    assert.ok(findings.length > 0);
    const text = seam("report", shop);
    const [line, , destination] = (await linesIn(page, "Your dearest lines"))[0];
    assert.ok(text.includes(`.py:${line} `) && text.includes(destination), text);
    assert.ok(text.includes(await page.locator(".functions .footnote").textContent()));
    await grid(page, "Your dearest lines").locator(".rows .row").first().click();
    await comesTo(
      async () => (await currentRow(page, "Source").locator("code .faint").textContent()).trim(),
      line,
    );
    await page.getByLabel("Metric").selectOption("cpu");
    await hasSummary(page, shop, "--metric", "cpu");
  }));

test("the page opens with the user's frames in view, under a deep framework", () =>
  withFirstScreen(
    [recordShop()],
    async (page) => {
      const depth = ask("report", shop, "--view", "tree", "--top", "0").tree.find(
        (node) => node.function === "handler",
      ).depth;
      assert.ok(depth > 30);
      assert.equal(await pointAt(page, depth + 1, 0.1), "handler");
      await openTab(page, "Call tree");
      await comesTo(() => isInView(rowNamed(page, "Call tree", "handler")), true);
    },
    LAPTOP,
  ));

test("idle threads are set apart and last, until they are asked for", () =>
  withFirstScreen([recordShop()], async (page) => {
    const { total, thread_roles: roles } = ask("report", shop);
    const last = page.locator(".lane").last();
    assert.equal((await last.locator("bdi").textContent()).trim(), "3 idle threads");
    assert.equal(await valueOf(last.locator("data")), roles.idle);
    await press(page, /without .* in 3 idle threads/);
    await comesTo(() => valueOf(page.locator(".whole data")), total);
    await page.getByText("The summary does not follow").waitFor();
    await page.getByLabel("Thread", { exact: true }).selectOption("working");
    await comesTo(() => valueOf(page.locator(".whole data")), roles.working);
  }));

test("the VM's helper threads are set apart, but not from the VM report", () => {
  const file = inProject("tests/releases/0.2/node-cpu.seam");
  const { total, thread_roles: roles } = ask("report", file);
  assert.ok(roles.helper > 0);
  return withFirstScreen([file], async (page) => {
    const last = page.locator(".lane").last();
    assert.match(await last.textContent(), /VM helper thread/);
    assert.equal(await valueOf(last.locator("data")), roles.helper);
    await openTab(page, "VM report");
    await comesTo(() => valueOf(page.locator(".whole data")), total);
  });
});

test("lines and packages are the report's, under filters and --mine", async () => {
  const hasPackages = async (page, ...words) => {
    const { packages } = ask("report", ...words, "--view", "packages", "--top", "0");
    const shown = async () =>
      sorted(
        (await rowsOf(page, "Packages")).map((row) => [
          row.name,
          row.Self,
          row.Total,
          row.title.endsWith("yours"),
        ]),
      );
    await comesTo(
      shown,
      sorted(packages.map((row) => [row.name, row.self, row.total, row.is_mine])),
    );
  };
  for (const words of [[recordShop()], [shop, "--mine", "helpers"]]) {
    await withPage(words, async (page) => {
      await openTab(page, "Lines");
      await hasLines(page, ...words);
      await openTab(page, "Packages");
      await hasPackages(page, ...words);
      await press(page, "VM frames");
      await hasPackages(page, ...words, "--vm");
      await press(page, /^script/);
      await hasPackages(page, ...words, "--vm", "--layer", "script");
      await openTab(page, "Lines");
      await hasLines(page, ...words, "--vm", "--layer", "script");
    });
  }
});

test("--package and --file list as in the report, and a package unfolds to its functions", async () => {
  for (const option of [
    ["--package", "difflib"],
    ["--file", "difflib.py"],
  ]) {
    await withPage([recordShop(), ...option], async (page) => {
      const report = ask("report", shop, ...option);
      await agreesWith(page, report);
      await openTab(page, "Packages");
      await doubleClick(page, rowNamed(page, "Packages", "difflib"));
      await comesTo(
        async () => (await rowsOf(page, "Packages")).length,
        1 + report.functions.length,
      );
    });
  }
});

test("my code keeps the user's frames and what they call, and the user's figures", () =>
  withPage([recordShop()], async (page) => {
    const { functions } = ask("report", shop);
    await press(page, "My code");
    await page
      .locator(".view")
      .getByText(/^Guessed that your code is .*shop\.py/)
      .waitFor();
    await page.getByLabel("Search").fill("^(handler|layer\\d+)$");
    const figures = (name) => functions.find((row) => row.name === name);
    const [handler, layer] = [figures("handler"), figures("layer0")];
    await comesTo(
      async () => sorted((await rowsOf(page, "Functions")).map((row) => [row.name, row.Total])),
      sorted([
        ["handler", handler.total],
        ["layer0", layer.total],
      ]),
    );
    const rows = await rowsOf(page, "Functions");
    assert.equal(rows.find(({ name }) => name === "handler").Self, handler.self);
  }));

test("start-up frames and plumbing show only with the VM's", () =>
  withPage([recordShop()], async (page) => {
    const outermost = async () => {
      await page.locator(".flame").evaluate((flame) => flame.scrollTo(0, 0));
      return pointAt(page, 1, 0.1);
    };
    const [first] = ask("report", shop, "--view", "tree").tree;
    assert.notEqual(first.function, "_start");
    await comesTo(outermost, first.function);
    await page.getByLabel("Search").fill("_find_and_load");
    await page.getByRole("button", { name: "in folded frames" }).waitFor();
    assert.deepEqual(await namesIn(page, "Functions"), []);
    await page.getByLabel("Search").fill("");
    await agreesWith(page, ask("report", shop));
    await press(page, "VM frames");
    await agreesWith(page, ask("report", shop, "--vm"));
  }));

test("a template's arguments collapse before its name is cut", () => {
  const name =
    "std::vector<std::pair<std::string, int>, std::allocator<std::pair<std::string, int> > >::reserve";
  return withPage([write("template.folded", `main;${name} 5\n`)], async (page) => {
    await rowNamed(page, "Functions", "std::vector<…>::reserve").click();
    await comesTo(() => selected(page), name);
  });
});

// It opens many pages, and what it proves is the same in any browser.
if (BROWSER === "chromium") {
  test("old and imported profiles open with the report's summary and functions", async () => {
    const files = [
      ...filesIn("tests/releases/0.2", /\.seam$/),
      ...filesIn("tests/profiles", /\.seam$/),
      ...filesIn("tests/samples", /./),
    ];
    assert.ok(files.length > 20);
    for (const file of files) {
      await withFirstScreen([file], async (page) => {
        const report = ask("report", file);
        if (report.hot_path?.length > 0) await hasSummary(page, file);
        await page.evaluate(() => (window.location.hash = "table=functions&apart=false"));
        await agreesWith(page, report);
      });
    }
  });
}
