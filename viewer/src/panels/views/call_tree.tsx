import type { TreeNode } from "../../analysis/tree";
import { sum } from "../../numbers";
import { usePage } from "../../page";
import { costColumn } from "../../widgets/columns";
import { Name } from "../../widgets/name";
import { Folds, TreeTable } from "../../widgets/tree_table";
import type { Cursor } from "./cursor";

/** Nodes with this share start open, so the tree opens on the paths that matter. */
const OPEN_SHARE = 0.1;

/** Under a key for each kind of tree, so that each is as it was when the user returns to it. */
const folds = new Folds();

function selfLayers(node: TreeNode) {
  node.children();
  return node.selfLayers;
}

const COLUMNS = [
  costColumn<TreeNode>("Total", (node) => node.total),
  costColumn<TreeNode>("Self", (node) => sum(selfLayers(node) ?? []), selfLayers),
];
const INVERTED_COLUMNS = [costColumn<TreeNode>("Self", (node) => node.total)];

export function CallTree({ root, cursor }: { root: TreeNode; cursor: Cursor }) {
  const { matches, state } = usePage();
  return (
    <TreeTable
      label="Call tree"
      root={root}
      folds={folds.at([state.vm, state.mine, state.inverted].join())}
      startsOpen={(node) => !state.inverted && node.total >= OPEN_SHARE * root.total}
      start={cursor.start}
      current={cursor.node}
      onCurrent={cursor.moveTo}
      columns={state.inverted ? INVERTED_COLUMNS : COLUMNS}
      treeTitle={state.inverted ? "Function, and its callers" : "Function"}
      treeCell={(node, handle) => <Name named={node}>{handle}</Name>}
      classOf={(node) => (matches && !matches.has(node) ? "missed" : "")}
    />
  );
}
