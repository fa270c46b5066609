// Writes the page without its data: node bundle.js OUTPUT
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function bundle(entry) {
  const options = { bundle: true, minify: true, write: false, format: "esm", target: "es2022" };
  return buildSync({ ...options, entryPoints: [here(entry)] }).outputFiles[0].text;
}

// Every page is a copy of Preact, whose licence asks for a notice in each.
const notice = `preact: ${readFileSync(here("node_modules/preact/LICENSE"), "utf8")}`;

const parts = [
  readFileSync(here("src/head.html"), "utf8"),
  `<style>${bundle("src/style/all.css")}</style>`,
  `<script type="module">${bundle("src/main.tsx")}</script>`,
  `<!-- ${notice} -->\n`,
];
writeFileSync(process.argv[2], parts.join("\n"));
