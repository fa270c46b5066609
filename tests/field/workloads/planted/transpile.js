// Compiles one file many times, through TypeScript's API.
const fs = require("fs");
const ts = require(`${process.env.MODULES}/typescript`);

const source = fs.readFileSync(process.argv[2], "utf8");
let size = 0;
for (let round = 0; round < 40; round++) {
  size += ts.transpileModule(source, {}).outputText.length; // the slow line
}
console.log(size);
