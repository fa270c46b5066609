// Runs the tests in one browser: SEAM_BUILD=DIRECTORY node all.js chromium|firefox [PATTERN]
import { existsSync } from "node:fs";
import { after, describe, it } from "node:test";

/** CTest takes this status for a skip. */
const SKIPPED = 77;
const SUBJECTS = ["totals", "summary", "using", "search", "timeline", "changes", "layout", "vm"];

function skip(reason) {
  console.log(`skipped: ${reason}`);
  process.exit(SKIPPED);
}

if (!existsSync(new URL("../node_modules/playwright-core", import.meta.url))) {
  skip("playwright-core is missing; `viewer/install all` installs it");
}
const [browser, pattern = ""] = process.argv.slice(2);
if (!(await import("./browser.js")).pathOf(browser)) {
  skip(`there is no ${browser} on the PATH, and SEAM_${browser.toUpperCase()} names none`);
}
const { finish, tests } = await import("./harness.js");
for (const subject of SUBJECTS) await import(`./${subject}.js`);

describe(`the page in ${browser}`, () => {
  after(finish);
  for (const [name, check] of tests) if (name.match(pattern)) it(name, check);
});
