/*
 * Call trees, in which a function that calls itself directly is one node. A node finds its children
 * when they are first asked for, so the work follows what is on the screen.
 */
import type { Change, Comparison } from "../data";
import { obtain, type KnownFunction, type Named, type Profile } from "./profile";
import type { Selection } from "./selection";

const SCRIPT_LAYER = 0;
const JIT_LAYER = 1;

export abstract class TreeNode implements Named {
  name = "all";
  shortName = "";
  isMine = false;
  place = "";
  layer = -1;
  /** Zero at the root. */
  function = 0;
  total = 0;
  change?: Change;
  /** By layer. It is known once the children are, and only in a tree that is not inverted. */
  selfLayers?: number[];
  /** The sum of the children's totals, once they are known. */
  below = 0;
  readonly depth: number;
  #children?: TreeNode[];

  constructor(
    /** It differs from its siblings'. */
    readonly id: number,
    readonly parent?: TreeNode,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  protected abstract findChildren(): TreeNode[];

  /** A test for this tree's nodes. It fails those that have no wanted function at or under them. */
  abstract guideTo(isWanted: (id: number) => boolean): (node: TreeNode) => boolean;

  describe({ function: id, name, shortName = "", isMine = false, place, layer }: KnownFunction) {
    this.function = id;
    this.name = name;
    this.shortName = shortName;
    this.isMine = isMine;
    this.place = place;
    this.layer = layer;
  }

  /** The dearest first. */
  children(): TreeNode[] {
    if (!this.#children) {
      this.#children = this.findChildren().sort((a, b) => b.total - a.total);
      for (const child of this.#children) this.below += child.total;
    }
    return this.#children;
  }

  /** The ids on the way from the root. */
  path(): number[] {
    const ids = this.parent ? [this.id] : [];
    for (let node = this.parent; node?.parent; node = node.parent) ids.push(node.id);
    return ids.reverse();
  }
}

/** The node at the end of a path, or the last on it that this tree has. */
export function follow(root: TreeNode, path: number[]): TreeNode {
  let node = root;
  for (const id of path) {
    const child = node.children().find((each) => each.id === id);
    if (!child) break;
    node = child;
  }
  return node;
}

abstract class StackNode extends TreeNode {
  /** The stacks that end in this frame, and how much of the total each brings. */
  protected readonly stacks: number[] = [];
  protected readonly values: number[] = [];
  #compiled = 0;

  constructor(
    protected readonly selection: Selection,
    id = 0,
    parent?: TreeNode,
  ) {
    super(id, parent);
    if (parent) this.describe(selection.profile.functions[id]);
  }

  /** By stack, whether a node that has it can lead to one that is marked. */
  protected abstract spread(isMarked: (stack: number) => boolean): Uint8Array;

  guideTo(isWanted: (id: number) => boolean) {
    const { profile, shown, inclusive } = this.selection;
    const { function: functions } = profile;
    const wanted = Uint8Array.from(profile.functions, (_, id) => +isWanted(id));
    const leads = this.spread(
      (stack) => wanted[functions[stack]] === 1 && shown[stack] === stack && inclusive[stack] > 0,
    );
    return (node: TreeNode) => (node as StackNode).stacks.some((stack) => leads[stack]);
  }

  add(stack: number, value: number) {
    const { profile } = this.selection;
    this.stacks.push(stack);
    this.values.push(value);
    this.total += value;
    if (profile.layer[stack] === JIT_LAYER) this.#compiled += value;
    /* A script's function counts as compiled if it mostly was. */
    const layer = this.parent ? profile.data.functions.layer[this.id] : -1;
    this.layer = layer === SCRIPT_LAYER && this.#compiled > this.total / 2 ? JIT_LAYER : layer;
  }
}

class CalleeNode extends StackNode {
  protected spread(isMarked: (stack: number) => boolean) {
    return this.selection.profile.stacksToward(isMarked);
  }

  protected findChildren(): TreeNode[] {
    const { profile, self, inclusive, shown } = this.selection;
    const children = new Map<number, CalleeNode>();
    const pending = [...this.stacks];
    for (let stack = pending.pop(); stack !== undefined; stack = pending.pop()) {
      if (self[stack])
        (this.selfLayers ??= profile.noLayers())[profile.layer[stack]] += self[stack];
      for (let child = profile.firstChild[stack]; child; child = profile.nextSibling[child]) {
        const id = profile.function[child];
        if (inclusive[child] === 0) continue;
        if (shown[child] !== child || id === this.id) {
          pending.push(child);
        } else {
          const make = () => new CalleeNode(this.selection, id, this);
          obtain(children, id, make).add(child, inclusive[child]);
        }
      }
    }
    return [...children.values()];
  }
}

class CallerNode extends StackNode {
  protected spread(isMarked: (stack: number) => boolean) {
    return this.selection.profile.stacksThrough(isMarked);
  }

  protected findChildren(): TreeNode[] {
    const { profile, shown } = this.selection;
    const children = new Map<number, CallerNode>();
    this.stacks.forEach((own, i) => {
      let stack = shown[own];
      while (stack && profile.function[stack] === this.id) stack = shown[profile.parent[stack]];
      if (!stack) return;
      const id = profile.function[stack];
      const make = () => new CallerNode(this.selection, id, this);
      obtain(children, id, make).add(stack, this.values[i]);
    });
    return [...children.values()];
  }
}

export function callTree(selection: Selection, isInverted: boolean): TreeNode {
  const root = isInverted ? new CallerNode(selection) : new CalleeNode(selection);
  if (!isInverted) root.add(0, selection.total);
  for (let stack = 1; isInverted && stack < selection.self.length; stack++) {
    if (selection.self[stack] > 0) root.add(stack, selection.self[stack]);
  }
  return root;
}

class ChangeNode extends TreeNode {
  readonly found: TreeNode[] = [];

  protected findChildren(): TreeNode[] {
    return this.found;
  }

  /** The whole tree is already there, so it is quick to walk. */
  guideTo() {
    return () => true;
  }
}

/** A total is that of both sides together, so what is gone shows as well as what is new. */
export function changeTree(
  profile: Profile,
  comparison: Comparison,
  isInverted: boolean,
): TreeNode {
  const { parent, number, total } = isInverted ? comparison.invertedTree : comparison.tree;
  const functions = new Map(comparison.functions.map((row) => [row.number, row]));
  const nodes: ChangeNode[] = [];
  total.forEach((change, i) => {
    const above = i > 0 ? nodes[parent[i]] : undefined;
    const node = new ChangeNode(number[i], above);
    const row = functions.get(number[i]);
    if (row) node.describe(profile.functions[profile.idOf(row)]);
    node.change = change;
    node.total = change[0] + change[1];
    above?.found.push(node);
    nodes.push(node);
  });
  return nodes[0];
}
