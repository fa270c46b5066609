/* The data, in the shapes that analyses walk. */
import { Showing, type Data, type FunctionChange, type Metric } from "../data";

export interface Named {
  name: string;
  /** For where room is short, if it differs: without its templates' arguments, for example. */
  shortName?: string;
  place: string;
  layer: number;
  isMine?: boolean;
}

export interface KnownFunction extends Named {
  /** Its id. */
  function: number;
  /** Its name without its prefix, if it has one. */
  bareName: string;
  isListed: boolean;
}

export class Profile {
  /** By id. Those that only the base of a comparison has come after the profile's own. */
  readonly functions: KnownFunction[];

  /* These are by stack. A parent's id is less than its children's. */
  readonly parent: Uint32Array;
  readonly function: Uint32Array;
  readonly layer: Uint8Array;
  readonly firstChild: Uint32Array;
  readonly nextSibling: Uint32Array;

  readonly hasVmFrames: boolean;
  readonly hasMine: boolean;

  readonly #baseIds = new Map<string, number>();

  constructor(readonly data: Data) {
    const { stacks, locations } = data;
    const count = stacks.location.length;
    this.parent = new Uint32Array(count);
    this.function = new Uint32Array(count);
    this.layer = new Uint8Array(count);
    this.firstChild = new Uint32Array(count);
    this.nextSibling = new Uint32Array(count);
    for (let stack = count - 1; stack > 0; stack--) {
      const parent = stack - stacks.rowsToParent[stack];
      this.parent[stack] = parent;
      this.function[stack] = locations.function[stacks.location[stack]];
      this.layer[stack] = locations.layer[stacks.location[stack]];
      this.nextSibling[stack] = this.firstChild[parent];
      this.firstChild[parent] = stack;
    }
    this.hasVmFrames = stacks.showing.includes(Showing.WithVm);
    this.hasMine = data.functions.isMine.includes(1);
    this.functions = data.functions.name.map((name, id) => ({
      function: id,
      name,
      bareName: data.functions.bareName[id],
      shortName: data.functions.shortName[id],
      isMine: data.functions.isMine[id] === 1,
      place: data.functions.place[id],
      layer: data.functions.layer[id],
      isListed: data.functions.isListed[id] === 1,
    }));
    for (const comparison of data.comparisons)
      comparison.functions.forEach((row) => this.idOf(row));
  }

  idOf({ function: id, name, shortName, place, layer, isListed }: FunctionChange): number {
    const add = () => {
      const next = this.functions.length;
      this.functions.push({
        function: next,
        name,
        shortName,
        bareName: "",
        place,
        layer,
        isListed,
      });
      return next;
    };
    return id ?? obtain(this.#baseIds, `${name}\n${place}`, add);
  }

  /** By stack, whether it is marked or extends one that is. */
  stacksThrough(isMarked: (stack: number) => boolean): Uint8Array {
    const { parent } = this;
    const marks = new Uint8Array(parent.length);
    for (let stack = 1; stack < marks.length; stack++) {
      if (marks[parent[stack]] || isMarked(stack)) marks[stack] = 1;
    }
    return marks;
  }

  /** By stack, whether it is marked or leads to one that is. */
  stacksToward(isMarked: (stack: number) => boolean): Uint8Array {
    const { parent } = this;
    const marks = new Uint8Array(parent.length);
    for (let stack = marks.length - 1; stack > 0; stack--) {
      if (marks[stack] || isMarked(stack)) marks[stack] = marks[parent[stack]] = 1;
    }
    return marks;
  }

  /** The first stands in for one that the profile lacks. */
  metric(name: string): Metric {
    return this.data.metrics.find((each) => each.name === name) ?? this.data.metrics[0];
  }

  /** A zero for each layer. */
  noLayers(): number[] {
    return this.data.layers.map(() => 0);
  }
}

/** A key's value, which is made if it is new. */
export function obtain<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}
