// What is hardest to read at any instruction.
function deep(n) {
  return deep(n + 1) + 1;
}

function overflowing() {
  for (let i = 0; i < 30; i++) {
    try {
      deep(0);
    } catch {}
  }
}

function churning() {
  for (let i = 0; i < 40; i++) {
    new Function(`let sum = 0; for (let i = 0; i < 1e5; i++) sum += i % ${i + 2}; return sum`)();
    if (i % 10 === 0) gc();
  }
}

// `f` counts its argument down to zero, and `t` loads from it, which traps by SIGSEGV.
const bytes = "0061736d0100000001050160017f00030302000005030100010709020166000001740001" +
  "0a19020e000340200041016b22000d000b0b080020002802001a0b";
const { f, t } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(bytes, "hex"))).exports;

function assembled() {
  let traps = 0;
  for (let i = 0; i < 20; i++) {
    f(5e6);
    try {
      t(1 << 20);
    } catch {
      traps++;
    }
  }
  return traps;
}

churning(); // After deep stacks, Seam takes fewer samples for a while.
overflowing();
churning();
console.log(assembled(), "traps");
