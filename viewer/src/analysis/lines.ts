/* Charges all cost to the innermost line of the user's code, as src/command/analysis/mine.c does. */
import { Charge } from "../data";
import { obtain, type Profile } from "./profile";
import type { Selection } from "./selection";

export interface LineCost {
  /** Zero for the cost that has none of the user's code on its stack. */
  function: number;
  file: number;
  line: number;
  own: number;
  mostlyIn: string;
}

/** The dearest of some keys, as their costs come in. */
class Leader {
  key = 0;
  value = 0;
  readonly #sums = new Map<number, number>();

  add(key: number, value: number) {
    const total = (this.#sums.get(key) ?? 0) + value;
    this.#sums.set(key, total);
    if (total > this.value) [this.key, this.value] = [key, total];
  }
}

class LineSum {
  own = 0;
  self = 0;
  readonly callee = new Leader();
  readonly package = new Leader();

  constructor(readonly place: Pick<LineCost, "function" | "file" | "line">) {}

  /** A function if it has most of the cost, or else a package if that has. */
  describe({ data }: Profile): string {
    const half = Math.floor(this.own / 2);
    if (this.place.function && this.callee.value > half) {
      return data.functions.asDestination[this.callee.key];
    }
    if (this.package.value > half) return data.packages.name[this.package.key];
    return this.self < this.own - this.self ? "several calls" : "itself";
  }
}

/** A frame without a line has its function's first. */
function placeOf({ data: { locations, functions } }: Profile, location: number) {
  const id = locations.function[location];
  const [table, row] = locations.line[location] ? [locations, location] : [functions, id];
  return { function: id, file: table.file[row], line: table.line[row] };
}

/** The dearest first, and last the cost that is outside the user's code. */
export function lineCosts({ profile, self }: Selection): LineCost[] {
  const { stacks, functions } = profile.data;
  const byPlace = new Map<string, LineSum>();
  const byLocation = new Map<number, LineSum>();
  const sumAt = (location: number) =>
    obtain(byLocation, location, () => {
      const place = placeOf(profile, location);
      return obtain(byPlace, Object.values(place).join(), () => new LineSum(place));
    });
  /* By stack: the location that owns it, and the function that this calls. */
  const owners = new Uint32Array(self.length);
  const callees = new Uint32Array(self.length);
  for (let stack = 1; stack < self.length; stack++) {
    const parent = profile.parent[stack];
    const charge: Charge = stacks.charge[stack];
    owners[stack] = charge === Charge.Owner ? stacks.location[stack] : owners[parent];
    if (charge === Charge.Callee) callees[stack] = profile.function[stack];
    if (charge === Charge.None) callees[stack] = callees[parent];
    if (self[stack] === 0) continue;
    const line = sumAt(owners[stack]);
    line.own += self[stack];
    if (callees[stack]) {
      line.callee.add(callees[stack], self[stack]);
      line.package.add(functions.package[callees[stack]], self[stack]);
    } else {
      line.self += self[stack];
    }
  }
  return Array.from(byPlace.values(), (line) => ({
    ...line.place,
    own: line.own,
    mostlyIn: line.describe(profile),
  })).sort((a, b) => +!a.function - +!b.function || b.own - a.own);
}
