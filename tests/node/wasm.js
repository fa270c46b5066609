// WebAssembly that calls JavaScript. It prints the microseconds of CPU time that each part took.
const text = (name) => [name.length, ...Buffer.from(name)];
const part = (id, ...bytes) => [id, bytes.length, ...bytes];
const body = (...code) => [code.length + 2, 0, ...code, 0x0b];
const call = (index) => [0x20, 0, 0x10, index];
const countDown = [0x03, 0x40, 0x20, 0, 0x41, 1, 0x6b, 0x22, 0, 0x0d, 0, 0x0b];

// Function 0 is imported. 1 has a name of its own, 2 has none, and 3 to 5 are exported.
const bytes = [
  ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  ...part(1, 1, 0x60, 1, 0x7f, 0),
  ...part(2, 1, ...text("js"), ...text("back"), 0, 0),
  ...part(3, 5, 0, 0, 0, 0, 0),
  ...part(7, 3, ...text("first"), 0, 3, ...text("second"), 0, 4, ...text("third"), 0, 5),
  ...part(10, 5, ...[countDown, countDown, call(1), call(2), call(0)].flatMap((code) => body(...code))),
  ...part(0, ...text("name"), ...part(0, ...text("counter")), ...part(1, 1, 1, ...text("count_down"))),
];

function back(count) {
  for (let i = 0; i < count; i++) global.sum = (global.sum + i) | 0;
}

const compiled = new WebAssembly.Module(Uint8Array.from(bytes));
const wasm = new WebAssembly.Instance(compiled, { js: { back } }).exports;
const clock = () => process.cpuUsage().user + process.cpuUsage().system;

function caller(name, microseconds) {
  const start = clock();
  while (clock() < start + microseconds) wasm[name](2e6);
  return clock() - start;
}

const took = { first: caller("first", 3e5), second: caller("second", 2e5), third: caller("third", 1e5) };
console.log(JSON.stringify(took));
