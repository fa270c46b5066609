/* Costs by function, and between functions. */
import { obtain, type KnownFunction } from "./profile";
import type { Cost, Selection } from "./selection";

export interface FunctionCost extends KnownFunction, Cost {
  /** Of `self`, if there is any. */
  layers?: number[];
  calls: number | null;
  volume: number | null;
}

/** Those with any cost or calls. Counts are of the whole run, so under a filter they are unknown. */
export function functionCosts(selection: Selection): FunctionCost[] {
  const { profile, self, shown, graph, isFiltered, isOnlyMine } = selection;
  const { functions, counts } = profile.data;
  const costs = selection.tally((stack) => profile.function[stack]);
  const cut = isFiltered || isOnlyMine ? undefined : selection.metric.cut;
  const layers = new Map<number, number[]>();
  for (let stack = 1; stack < self.length; stack++) {
    if (self[stack] === 0) continue;
    const own = obtain(layers, profile.function[shown[stack]], () => profile.noLayers());
    own[profile.layer[stack]] += self[stack];
  }
  const rows = functions.name.map((_, id) => ({
    ...profile.functions[id],
    self: costs.get(id)?.self ?? 0,
    total: graph?.total[id] ?? (costs.get(id)?.total ?? 0) + (cut?.[id] ?? 0),
    layers: layers.get(id),
    calls: isFiltered ? null : counts.calls[id],
    volume: isFiltered ? null : (counts.volume?.[id] ?? null),
  }));
  return rows.filter(
    (row) => row.function && (row.total > 0 || (row.calls && (row.isMine || !isOnlyMine))),
  );
}

export interface Neighbour extends KnownFunction {
  value: number;
  calls: number | null;
  /** For a caller, the location of its dearest call, if that is known. */
  site?: number;
}

/** By caller, the location from which it has spent the most in a function. */
function dearestSites(selection: Selection, id: number): Map<number, number> {
  const { profile, shown, graph } = selection;
  const { stacks, locations } = profile.data;
  const siteOf = (stack: number) =>
    profile.function[stack] === id ? stacks.location[shown[profile.parent[stack]]] : undefined;
  const costs = graph
    ? Array.from(graph.site, (site, i) => [site, graph.callee[i] === id ? graph.value[i] : 0])
    : Array.from(selection.tally(siteOf, id), ([site, { total }]) => [site, total]);
  const sites = costs.filter(([, cost]) => cost > 0).sort(([, a], [, b]) => a - b);
  return new Map(sites.map(([site]) => [locations.function[site], site]));
}

/** A function's callers or callees, the dearest first, each with the stacks that have that call. */
export function neighbours(selection: Selection, id: number, wantsCallers: boolean): Neighbour[] {
  const { profile, shown, graph } = selection;
  const rows = new Map<number, Neighbour>();
  const sites = wantsCallers ? dearestSites(selection, id) : undefined;
  const otherOf = (caller: number, callee: number) =>
    ((wantsCallers ? callee : caller) === id && (wantsCallers ? caller : callee)) || undefined;
  const add = (other: number | undefined, value: number, calls: number | null) => {
    if (other === undefined) return;
    const make = () => ({
      ...profile.functions[other],
      value: 0,
      calls: null,
      site: sites?.get(other),
    });
    const row = obtain<number, Neighbour>(rows, other, make);
    row.value += value;
    if (calls !== null) row.calls = (row.calls ?? 0) + calls;
  };
  if (graph) {
    graph.site.forEach((site, i) => {
      const caller = profile.data.locations.function[site];
      const isCounted = profile.data.counts.calls[graph.callee[i]] !== null;
      add(otherOf(caller, graph.callee[i]), graph.value[i], isCounted ? graph.calls[i] : null);
    });
  } else {
    const costs = selection.tally(
      (stack) => otherOf(profile.function[shown[profile.parent[stack]]], profile.function[stack]),
      id,
    );
    for (const [other, cost] of costs) add(other, cost.total, null);
    for (const [caller, callee, calls] of selection.isFiltered ? [] : profile.data.counts.pairs) {
      add(otherOf(caller, callee), 0, calls);
    }
  }
  return [...rows.values()].sort((a, b) => b.value - a.value);
}
