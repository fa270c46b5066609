// For bench/viewer.py, milliseconds as JSON: node timing.js PAGE SCRIPT-FOR-SPEEDSCOPE
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const PAIRS = 3;
const ZOOMS = 40;
const PATIENCE = 60_000;

const [ours, script] = process.argv.slice(2);
const speedscope = new URL("../node_modules/speedscope/dist/release/index.html", import.meta.url);
const browser = await launch("chromium");

const quantile = (values, share) => values.sort((a, b) => a - b)[Math.floor(share * values.length)];

async function open(url, watch) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(PATIENCE);
  await page.addInitScript(watch);
  await page.goto(url);
  return [page, await (await page.waitForFunction(() => window.readyAt)).jsonValue()];
}

/** Its clock stops once the frame that has the flame graph is painted. */
const openOurs = () =>
  open(pathToFileURL(ours).href, function watch() {
    const isDrawn = document.querySelector(".flame canvas");
    requestAnimationFrame(isDrawn ? () => (window.readyAt = performance.now()) : watch);
  });

/** Its clock stops before it paints, since without a GPU its WebGL would be unfairly slow. */
const openPeer = () =>
  open(`${speedscope}#localProfilePath=${script}`, () => {
    new window.MutationObserver(() => {
      if (document.querySelectorAll("canvas").length > 1) window.readyAt ??= performance.now();
    }).observe(document, { childList: true, subtree: true });
  });

/** In the page: from the last of some clicks on the flame graph until the new pixels can be read. */
async function timeEvent([clicks, share, depth]) {
  await new Promise(requestAnimationFrame);
  const canvas = document.querySelector(".flame canvas");
  const { x, y, width } = canvas.getBoundingClientRect();
  const place = { clientX: x + share * width, clientY: y + 20 * depth + 10 };
  const click = async (detail) => {
    canvas.dispatchEvent(new window.MouseEvent("click", { ...place, detail }));
    // Preact renders in microtasks, and a render may ask for another.
    for (let i = 0; i < 10; i++) await null;
    canvas.getContext("2d").getImageData(0, 0, 1, 1);
  };
  if (clicks === 2) await click(1);
  const before = window.location.hash;
  const start = performance.now();
  await click(clicks);
  return window.location.hash === before ? [] : [performance.now() - start];
}

const times = { seam: [], speedscope: [], zoom: [], select: [] };
for (let pair = 0; pair < PAIRS; pair++) {
  const [peer, peerTime] = await openPeer();
  await peer.close();
  const [page, time] = await openOurs();
  times.speedscope.push(peerTime);
  times.seam.push(time);
  for (const [name, clicks] of [
    ["zoom", 2],
    ["select", 1],
  ]) {
    for (let i = 0; i < ZOOMS; i++) {
      // In on some frame, and out again at the root.
      times[name].push(
        ...(await page.evaluate(timeEvent, [clicks, i / ZOOMS, i % 2 ? 0 : 1 + (i % 9)])),
      );
    }
  }
  await page.close();
}
await browser.close();

const shares = { seam: 0.5, speedscope: 0.5, zoom: 0.9, select: 0.9 };
const figures = Object.entries(shares).map(([name, share]) => [name, quantile(times[name], share)]);
console.log(JSON.stringify(Object.fromEntries(figures)));
