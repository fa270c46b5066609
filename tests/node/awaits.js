// Each function that spins is resumed from the event loop, and is awaited in another way.
const { setTimeout: sleep } = require("node:timers/promises");
const { spin } = require("./work.js");

async function query() {
  await sleep(1);
  spin(0.1);
}

async function direct() {
  await query(); // awaits directly
}

async function inAll() {
  await Promise.all([query(), sleep(1)]);
}

async function afterThen() {
  await query().then((result) => result);
}

async function returning() {
  return query();
}

async function byReturn() {
  await returning();
}

async function often() {
  for (let turn = 0; turn < 3e6; turn++) await step(); // awaits often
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
  await often();
}

request();
query();
