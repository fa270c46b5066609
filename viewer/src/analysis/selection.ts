/* The part of a profile that the filters keep, summed as src/command/analysis/selection.c does. */
import { Role, type Metric } from "../data";
import type { State } from "../state";
import { fold, foldOthers } from "./folding";
import { obtain, type Profile } from "./profile";

export type Filter = Pick<
  State,
  "metric" | "vm" | "mine" | "apart" | "layers" | "threads" | "range"
>;

export interface Cost {
  self: number;
  total: number;
}

export class Selection {
  readonly metric: Metric;
  /* These four are by stack. */
  readonly self: Float64Array;
  readonly selfSamples: Float64Array;
  readonly inclusive: Float64Array;
  /** The stack itself, or the one that it folds into, or zero if no frame of it is shown. */
  readonly shown: Uint32Array;

  /** Before the filter of layers, so that the bar can offer the others. */
  readonly layers: number[];
  /** Likewise by thread, before the filter of threads. */
  readonly threads: Float64Array;
  /** Threads that are only set apart do not make it so. */
  readonly isFiltered: boolean;
  /** Whether it has folded away frames for not being the user's. */
  readonly isOnlyMine: boolean;
  /** By thread. */
  readonly hasThread: Uint8Array;
  /** Absent if a filter asks what a graph cannot answer. */
  readonly graph: Metric["graph"];
  samples = 0;
  #near?: { id: number; stacks: Uint8Array };

  constructor(
    readonly profile: Profile,
    filter: Filter,
  ) {
    const { parent, data } = profile;
    this.metric = profile.metric(filter.metric);
    const range = this.metric.isTimed ? filter.range : [];
    this.isFiltered = filter.layers.length + filter.threads.length + range.length > 0;
    this.isOnlyMine = filter.mine && profile.hasMine;
    this.hasThread =
      filter.apart && filter.threads.length === 0
        ? Uint8Array.from(this.metric.roles, (role: Role) => +(role === Role.Working))
        : marks(filter.threads, data.threads.tid.length);
    this.graph = this.isFiltered || this.isOnlyMine ? undefined : this.metric.graph;
    this.layers = profile.noLayers();
    this.self = new Float64Array(parent.length);
    this.selfSamples = new Float64Array(parent.length);
    this.threads = new Float64Array(data.threads.tid.length);
    this.#addEntries({ ...filter, range });
    this.inclusive = this.self.slice();
    for (let stack = parent.length - 1; stack > 0; stack--) {
      this.inclusive[parent[stack]] += this.inclusive[stack];
    }
    this.shown = fold(profile, filter.vm);
    if (this.isOnlyMine) this.shown = foldOthers(profile, this.shown);
  }

  get total(): number {
    return this.inclusive[0];
  }

  #addEntries(filter: Filter) {
    const { thread, tick, stack, value, samples, hasSpans } = this.metric;
    const tickLength = this.profile.data.tick;
    const [from = 0, to = Infinity] = filter.range;
    const { hasThread } = this;
    const hasLayer = marks(filter.layers, this.layers.length);
    for (let i = 0; i < value.length; i++) {
      let kept = tick[i] >= from && tick[i] < to ? value[i] : 0;
      if (hasSpans && samples[i] === 0) {
        kept =
          Math.min(value[i], (to - tick[i]) * tickLength) -
          Math.max(from - tick[i], 0) * tickLength;
      }
      if (kept <= 0) continue;
      const layer = this.profile.layer[stack[i]];
      if (hasLayer[layer]) this.threads[thread[i]] += kept;
      if (!hasThread[thread[i]]) continue;
      this.layers[layer] += kept;
      if (hasLayer[layer]) {
        this.self[stack[i]] += kept;
        this.selfSamples[stack[i]] += samples[i];
        this.samples += samples[i];
      }
    }
  }

  /** Marks a function's frames, those just under them, and all on the way there. */
  #stacksNear(id: number): Uint8Array {
    if (this.#near?.id === id) return this.#near.stacks;
    const { parent, function: functions } = this.profile;
    const stacks = this.profile.stacksToward(
      (stack) => functions[stack] === id || functions[this.shown[parent[stack]]] === id,
    );
    this.#near = { id, stacks };
    return stacks;
  }

  /**
   * Costs by whatever key a shown frame is given, if any. A total counts each stack once, however
   * often its key is on it. It is much quicker with `near`, if only that function's frames and
   * those that it calls have keys.
   */
  tally<Key>(keyOf: (stack: number) => Key | undefined, near = 0): Map<Key, Cost> {
    const isWanted = near ? this.#stacksNear(near) : undefined;
    const { parent, firstChild, nextSibling } = this.profile;
    const costs = new Map<Key, Cost & { open: number }>();
    const make = () => ({ self: 0, total: 0, open: 0 });
    const path: (ReturnType<typeof make> | undefined)[] = [];
    for (let stack = firstChild[0]; stack;) {
      const hasCost = this.inclusive[stack] > 0 && isWanted?.[stack] !== 0;
      let cost = hasCost ? path.at(-1) : undefined;
      if (hasCost && this.shown[stack] === stack) {
        const key = keyOf(stack);
        cost = key === undefined ? undefined : obtain(costs, key, make);
      }
      path.push(cost);
      if (cost) cost.self += this.self[stack];
      if (cost && cost.open++ === 0) cost.total += this.inclusive[stack];
      let next = hasCost ? firstChild[stack] : 0;
      for (; stack && !next; stack = parent[stack]) {
        const left = path.pop();
        if (left) left.open--;
        next = nextSibling[stack];
      }
      stack = next;
    }
    return costs;
  }
}

/** By id, whether it is chosen. To choose none is to choose all. */
function marks(chosen: number[], count: number): Uint8Array {
  const isChosen = new Uint8Array(count).fill(chosen.length === 0 ? 1 : 0);
  for (const id of chosen) isChosen[id] = 1;
  return isChosen;
}
