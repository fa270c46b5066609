interface Line {
  name: string;
  cents: number;
}

// Types, comments and letters such as é and 🛒 make the compiled text differ from this one.
enum Currency {
  Euro,
}

function totalOf(lines: Line[], turns: number): number {
  let sum = Currency.Euro;
  for (let turn = 0; turn < turns; turn++) for (const line of lines) sum = (sum * 31 + line.cents) % 1000003;
  return sum;
}

const cart: Line[] = Array.from({ length: 2000 }, (_, cents) => ({ name: "thé 🛒", cents }));
console.log(totalOf(cart, 9000) + totalOf(cart, 1));
