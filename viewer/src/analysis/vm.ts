/* The samples of the VM report: by kind of code, then by function, then by tier and by line. */
import type { VmData } from "../data";
import { plural } from "../numbers";
import { describeLine } from "./listings";
import { obtain } from "./profile";
import type { Matches } from "./search";
import type { Selection } from "./selection";

/** Further functions of a part are under one row. */
const FIRST_FUNCTIONS = 10;

export class VmNode {
  value = 0;
  samples = 0;
  /** By layer. */
  readonly layers: number[] = [];
  readonly layerSamples: number[] = [];
  /** Its value and that of its dearer siblings, if it is a function. */
  cumulative = 0;
  /** The offsets of its first and last bytecodes, plus one. */
  bytecodes?: [number, number];
  line = 0;
  isTier = false;
  parent?: VmNode;
  readonly found = new Map<string, VmNode>();
  #children: VmNode[] = [];

  constructor(
    readonly name: string,
    /** That of its function, which its tiers and lines have too. */
    readonly owner = 0,
    readonly id = `${owner} ${name}`,
  ) {}

  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }

  get isFunction(): boolean {
    return this.owner > 0 && !this.parent?.owner;
  }

  /** The kind of code that it is in. */
  get part(): VmNode {
    return this.parent?.parent ? this.parent.part : this;
  }

  children(): VmNode[] {
    return this.#children;
  }

  adopt(children: VmNode[]): this {
    this.#children = children;
    for (const child of children) child.parent = this;
    return this;
  }

  add(layer: number, value: number, samples: number): this {
    this.value += value;
    this.samples += samples;
    this.layers[layer] = (this.layers[layer] ?? 0) + value;
    this.layerSamples[layer] = (this.layerSamples[layer] ?? 0) + samples;
    return this;
  }
}

/** A node for each kind of code, in the order of `vm.parts`. */
export function vmParts(selection: Selection, vm: VmData): VmNode[] {
  const { profile, self, selfSamples } = selection;
  const parts = vm.parts.map(({ title }) => new VmNode(title));
  vm.stack.forEach((stack, i) => {
    if (self[stack] === 0) return;
    const [owner, line, bytecode] = [vm.function[i], vm.line[i], vm.bytecode[i]];
    const add = (node: VmNode) => node.add(profile.layer[stack], self[stack], selfSamples[stack]);
    const descend = (node: VmNode, name: string) =>
      add(obtain(node.found, `${owner} ${name}`, () => new VmNode(name, owner)));
    let node = descend(add(parts[vm.part[i]]), profile.functions[owner].name);
    if (vm.tier[i]) (node = descend(node, vm.tier[i])).isTier = true;
    if (!line && !bytecode) return;
    node = descend(node, line ? describeLine(profile.data, vm.file[i], line) : "no line");
    if (vm.file[i] === profile.data.functions.file[owner]) node.line = line;
    const [first, last] = node.bytecodes ?? [bytecode, bytecode];
    if (bytecode) node.bytecodes = [Math.min(first, bytecode), Math.max(last, bytecode)];
  });
  return parts;
}

const dearestFirst = (nodes: Iterable<VmNode>) => [...nodes].sort((a, b) => b.value - a.value);

const arrange = (node: VmNode): VmNode =>
  node.adopt(dearestFirst(node.found.values()).map(arrange));

function arrangePart(part: VmNode, matches?: Matches): VmNode {
  const functions = dearestFirst(part.found.values())
    .filter(({ owner }) => matches?.has({ function: owner }) ?? true)
    .map(arrange);
  functions.reduce((before, node) => (node.cumulative = before + node.value), 0);
  if (functions.length <= FIRST_FUNCTIONS + 1) return part.adopt(functions);
  const others = functions.splice(FIRST_FUNCTIONS);
  const rest = new VmNode(plural(others.length, "more function"), 0, "rest").adopt(others);
  for (const node of others) {
    node.layers.forEach((value, layer) => rest.add(layer, value, node.layerSamples[layer]));
    rest.cumulative = node.cumulative;
  }
  return part.adopt([...functions, rest]);
}

/** The parts that have a cost, each with its functions that match. */
export function vmTree(parts: VmNode[], matches?: Matches): VmNode {
  const used = parts.filter(({ value }) => value > 0);
  return new VmNode("").adopt(used.map((part) => arrangePart(part, matches)));
}
