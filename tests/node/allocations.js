// Each turn, `small` allocates 16 MB and `large` 8 MB: a word has 8 bytes, and an object's header 3.
const kept = (global.kept = []);
let last;

function small() {
  for (let i = 0; i < 400000; i++) last = { i, next: null };
}

function large() {
  for (let i = 0; i < 100; i++) last = new Array(10000).fill(i);
}

function leak() {
  for (let i = 0; i < 20000; i++) kept.push([i, i, i, i, i, i, i, i]); // the leak
}

// V8 moves the start of such an array's elements.
function queue() {
  const queues = Array.from({ length: 200 }, () => new Array(1000).fill(0));
  for (const items of queues) for (let i = 0; i < 7; i++) items.shift();
  return queues;
}

for (let turn = 0; turn < Number(process.argv[2]); turn++) {
  const queues = queue();
  if (turn % 10 === 0) global.gc?.();
  small();
  large();
  if (turn < 30) leak();
  last = queues;
}
global.gc?.();
console.log(last.length);
