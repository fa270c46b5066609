/* A table whose rows unfold. */
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { obtain } from "../analysis/profile";
import { Table, type Column, type TableProps } from "./table";

/** Rows that are deeper say how deep, and the indent then starts from the rows in view. */
const DEEPEST_PLAIN = 16;

interface Branch<Node> {
  /** It differs from its siblings', and is the same when the tree is made again. */
  id: number | string;
  depth: number;
  parent?: Node;
  children(): Node[];
}

/** What the user has opened and shut, by path, so that it outlasts the tree's nodes. */
export class Folds {
  isOpen?: boolean;
  readonly #below = new Map<number | string, Folds>();

  at(id: number | string): Folds {
    return obtain(this.#below, id, () => new Folds());
  }
}

interface Props<Node> extends Pick<TableProps<Node>, "label" | "onCurrent" | "classOf"> {
  /** It has no row. */
  root: Node;
  folds: Folds;
  startsOpen: (node: Node) => boolean;
  /** The way to it is open at first, and it is in view. */
  start?: Node;
  /** The way to it is open. */
  current?: Node;
  /** The last column has the tree, and `handle` must start each of its cells. */
  columns: Column<Node>[];
  treeTitle: string;
  treeCell: (node: Node, handle: ComponentChildren) => ComponentChildren;
}

export type Path = (number | string)[];

export function pathTo<Node extends Branch<Node>>(node: Node): Path {
  return node.parent ? [...pathTo(node.parent), node.id] : [];
}

/** The node at the end of a path, if this tree has it. */
export function nodeAt<Node extends Branch<Node>>(root: Node, path: Path): Node | undefined {
  const descend = (node: Node | undefined, id: Path[number]) =>
    node?.children().find((child) => child.id === id);
  return path.length > 0 ? path.reduce(descend, root) : undefined;
}

function ancestorsOf<Node extends Branch<Node>>(node?: Node): Set<Node> {
  const ancestors = new Set<Node>();
  for (let above = node?.parent; above; above = above.parent) ancestors.add(above);
  return ancestors;
}

/** The rows in order, each with its folds and whether it is open. */
function listRows<Node extends Branch<Node>>(props: Props<Node>) {
  const { root, folds, current } = props;
  const toStart = ancestorsOf(props.start);
  const startsOpen = (node: Node) => toStart.has(node) || props.startsOpen(node);
  const ancestors = ancestorsOf(current);
  const rows = new Map<Node, { folds: Folds; isOpen: boolean }>();
  const pending: [Node, Folds][] = [[root, folds]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, own] = next;
    const isOpen = node === root || ancestors.has(node) || (own.isOpen ?? startsOpen(node));
    if (node !== root) rows.set(node, { folds: own, isOpen });
    const children = isOpen ? node.children() : [];
    for (let i = children.length - 1; i >= 0; i--) {
      pending.push([children[i], own.at(children[i].id)]);
    }
  }
  return rows;
}

/** table.css spreads the depths that are in view over a part of the column. */
function indentOf(rows: { depth: number }[]) {
  const depths = rows.map(({ depth }) => depth);
  const deepest = Math.max(1, ...depths);
  const base = Math.max(Math.min(deepest - DEEPEST_PLAIN, ...depths), 1);
  return { "--base": base, "--levels": Math.max(deepest - base, 1) };
}

export function TreeTable<Node extends Branch<Node>>(props: Props<Node>) {
  const { root, folds, current } = props;
  const [changes, setChanges] = useState(0);
  const states = useMemo(() => listRows(props), [root, folds, current, changes]);
  const rows = useMemo(() => [...states.keys()], [states]);
  const isOpen = (node: Node) => states.get(node)?.isOpen ?? false;
  const keep = (node: Node, open: boolean) => {
    const state = states.get(node);
    if (state) state.folds.isOpen = open;
  };
  /* A path that was open only for the current row must not shut while the user is in it. */
  const onCurrent = (node: Node, isPassing: boolean) => {
    for (const above of [...ancestorsOf(current), ...ancestorsOf(node)]) keep(above, true);
    props.onCurrent(node, isPassing);
  };
  const setOpen = (node: Node, open: boolean) => {
    if (ancestorsOf(current).has(node)) onCurrent(node, true);
    keep(node, open);
    setChanges((before) => before + 1);
  };
  const onKey = (key: string, node: Node) => {
    const opens = key === "ArrowRight";
    if (!opens && key !== "ArrowLeft") return false;
    const next = opens ? node.children().at(0) : node.parent;
    if (node.children().length > 0 && isOpen(node) !== opens) setOpen(node, opens);
    else if (next?.parent) onCurrent(next, true);
    return true;
  };
  const handle = (node: Node) => (
    <>
      <span
        class={node.children().length === 0 ? "fold" : isOpen(node) ? "fold open" : "fold shut"}
        style={{ "--depth": node.depth }}
        onClick={(event) => {
          event.stopPropagation();
          setOpen(node, !isOpen(node));
        }}
      />
      {node.depth > DEEPEST_PLAIN && <span class="faint lead-in">{node.depth}</span>}
    </>
  );
  const cell = (node: Node) => props.treeCell(node, handle(node));
  return (
    <Table
      label={props.label}
      columns={[...props.columns, { title: props.treeTitle, kind: "text", cell }]}
      rows={rows}
      current={current ? rows.indexOf(current) : -1}
      start={props.start && rows.indexOf(props.start)}
      onCurrent={onCurrent}
      onOpen={(node) => setOpen(node, !isOpen(node))}
      onKey={onKey}
      classOf={props.classOf}
      variablesOf={indentOf}
    />
  );
}
