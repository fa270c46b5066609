// The same work, resumed under as many awaiting callers as its argument says.
async function work() {
  for (let turn = 0; turn < 1e6; turn++) {
    await null;
    for (let i = 0; i < 1000; i++) global.sum = (global.sum + i) | 0;
  }
}

async function caller(depth) {
  await (depth > 1 ? caller(depth - 1) : work());
}

const depth = Number(process.argv[2]);
if (depth > 0) caller(depth);
else work();
