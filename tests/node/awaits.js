// Each function that spins is resumed from the event loop, and is awaited in another way.
// Each caller passes its own work, whose name says which callers a sample must have.
const { setTimeout: sleep } = require("node:timers/promises");
const { spin } = require("./work.js");

async function query(work) {
  await sleep(1);
  work();
}

const forDirect = () => spin(0.2);
const forInAll = () => spin(0.1);
const forAfterThen = () => spin(0.1);
const forByReturn = () => spin(0.2);
const forInLoop = () => spin(0.2);
const forNobody = () => spin(0.2);

async function direct() {
  await query(forDirect); // awaits directly
}

async function inAll() {
  await Promise.all([query(forInAll), sleep(1)]);
}

async function afterThen() {
  await query(forAfterThen).then((result) => result);
}

async function returning() {
  return query(forByReturn);
}

async function byReturn() {
  await returning();
}

async function* rows() {
  await query(forInLoop);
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

query(forNobody);
request();
