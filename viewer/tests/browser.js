// Starts a browser that is installed. The tests and the benchmark share it.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

const BROWSERS = {
  // Playwright's own flags already keep it from updating itself and from background requests.
  chromium: {
    type: chromium,
    commands: ["chromium", "google-chrome"],
    options: { args: ["--disable-gpu", "--disable-quic"] },
  },
  // This channel drives an ordinary Firefox through WebDriver BiDi. The default needs a patched one.
  firefox: {
    type: firefox,
    commands: ["firefox-esr"],
    options: { channel: "moz-firefox", firefoxUserPrefs: { "ui.systemUsesDarkTheme": 1 } },
  },
};

const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));

/** Its path, if there is one. */
export const pathOf = (name) =>
  process.env[`SEAM_${name.toUpperCase()}`] ??
  BROWSERS[name].commands.flatMap(onPath).find(existsSync);

export const launch = (name) =>
  BROWSERS[name].type.launch({ ...BROWSERS[name].options, executablePath: pathOf(name) });
