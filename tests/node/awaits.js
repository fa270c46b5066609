// Each function that spins is resumed from the event loop, and is awaited in another way.
// It prints the CPU time that each caller has taken, in microseconds.
const { setTimeout: sleep } = require("node:timers/promises");
const { spin } = require("./work.js");

const took = {};

function cpuTime() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

async function query(caller, seconds) {
  await sleep(1);
  const start = cpuTime();
  spin(seconds);
  took[caller] = cpuTime() - start;
}

async function direct() {
  await query("direct", 0.2); // awaits directly
}

async function inAll() {
  await Promise.all([query("inAll", 0.1), sleep(1)]);
}

async function afterThen() {
  await query("afterThen", 0.1).then((result) => result);
}

async function returning() {
  return query("byReturn", 0.2);
}

async function byReturn() {
  await returning();
}

async function* rows() {
  await query("inLoop", 0.2);
  yield 1;
}

async function inLoop() {
  for await (const row of rows()) global.sum = row;
}

async function often() {
  for (let turn = 0; turn < 2e6; turn++) await step(); // awaits often
}

async function step() {
  await null;
  for (let i = 0; i < 50; i++) global.sum = (global.sum + i) | 0;
}

async function request() {
  await direct();
  await inAll();
  await afterThen();
  await byReturn();
  await inLoop();
  await often();
}

query("nobody", 0.2);
request().then(() => console.log(JSON.stringify(took)));
