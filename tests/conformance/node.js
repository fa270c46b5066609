// name: Node.js
// command: node
// version: {command} --version
// releases: 18|20|22|24|25|26
// run: {command} --single-threaded --no-parallel-scavenge {file}
// layers: script jit
// callback under: JSON.parse

// V8 keeps no lines for Maglev's code between calls.
if (parseInt(process.versions.node) >= 24) require("v8").setFlagsFromString("--no-maglev");

const fs = require("fs");
const work = Number(process.env.WORK);

// It is the whole process's, which is why there are no helper threads.
function clock() {
  const { user, system } = process.cpuUsage();
  return Math.floor((user + system) / 1000);
}

function light(stop) {
  let x = 1;
  while (clock() < stop) {
    for (let i = 0; i < 1e5; i++) x = (x * 31 + i) % 1009;
  }
  return x;
}

function heavy(stop) {
  let x = 1;
  while (clock() < stop) {
    for (let i = 0; i < 1e5; i++) x = (x * 31 + i) % 1009; // the hot line
  }
  return x;
}

function outer() {
  const start = clock();
  light(start + work); // the light call
  const middle = clock();
  heavy(middle + 2 * work); // the heavy call
  fs.writeSync(1, `took light ${middle - start}\ntook heavy ${clock() - middle}\n`);
}

let state = 1;

function churn() {
  for (let i = 0; i < 5000; i++) state = (state * 31 + i) % 1009;
}

function descend(levels) {
  if (levels > 1) descend(levels - 1);
  else churn();
}

function recursing() {
  descend(12);
}

function fail() {
  churn();
  throw state;
}

function attempt() {
  fail();
}

function recover() {
  churn();
}

function raising() {
  try {
    attempt();
  } catch {
    recover();
  }
}

function visit() {
  churn();
}

function visiting() {
  JSON.parse("0", visit);
}

function* produce() {
  for (let turn = 0; turn < 2; turn++) {
    churn();
    yield;
  }
}

function consume() {
  churn();
}

function resuming() {
  for (const _ of produce()) consume();
}

function measure(phase) {
  const start = clock();
  while (clock() < start + work) {
    for (let i = 0; i < 20; i++) phase();
  }
  fs.writeSync(1, `took ${phase.name} ${clock() - start}\n`);
}

function hear() {
  fs.readSync(0, Buffer.alloc(1)); // the blocked line
}

function idle() {
  fs.writeSync(1, "listening\n");
  JSON.parse("0", hear);
}

fs.writeSync(1, "ready\n");
fs.readSync(0, Buffer.alloc(1));
outer();
[recursing, raising, visiting, resuming].forEach(measure);
idle();
process.exit(3);
