/* Costs by package, and within each by function. */
import type { FunctionCost } from "./functions";
import { obtain } from "./profile";
import type { Cost, Selection } from "./selection";

export interface PackageNode extends Cost {
  /** That of a package, or under one that of a function. */
  id: number;
  depth: number;
  parent?: PackageNode;
  children: () => PackageNode[];
  /** Only a function has it. */
  row?: FunctionCost;
}

/** The packages that have one of `functions`. The largest self costs come first. */
export function packageTree(selection: Selection, functions: FunctionCost[]): PackageNode {
  const { profile } = selection;
  const packageOf = profile.data.functions.package;
  const costs = selection.tally((stack) => packageOf[profile.function[stack]]);
  const make = (id: number, depth: number, { self, total }: Cost, below: PackageNode[]) => {
    const node: PackageNode = { id, depth, self, total, children: () => below };
    below.sort((a, b) => b.self - a.self || b.total - a.total);
    for (const child of below) child.parent = node;
    return node;
  };
  const members = new Map<number, PackageNode[]>();
  for (const row of functions) {
    obtain(members, packageOf[row.function], () => []).push({
      ...make(row.function, 2, row, []),
      row,
    });
  }
  const packages = [...costs].flatMap(([id, cost]) => {
    const own = members.get(id);
    return own ? [make(id, 1, cost, own)] : [];
  });
  return make(0, 0, { self: 0, total: 0 }, packages);
}
