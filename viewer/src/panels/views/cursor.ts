/* The node that the flame graph and the call tree keep in view. */
import { useMemo, useState } from "preact/hooks";
import { follow, type TreeNode } from "../../analysis/tree";
import { findNodes, findStartOfMine } from "../../analysis/tree_search";
import { usePage } from "../../page";
import { selecting, type State } from "../../state";

export interface Cursor {
  node?: TreeNode;
  /** What to show first, while there is no such node. */
  start?: TreeNode;
  /** Selects the node's function, with any other change. It returns what Update does. */
  moveTo: (node: TreeNode, isPassing: boolean, change?: Partial<State>) => boolean;
}

/** They count from 1, and after the last comes the first again. */
function nth(nodes: Iterable<TreeNode>, number: number): TreeNode | undefined {
  const passed: TreeNode[] = [];
  for (const node of nodes) if (passed.push(node) === number) return node;
  return passed.at((number - 1) % passed.length);
}

/** It is on a match of the search, or where the user put it, or on the selection's dearest node. */
export function useCursor(root: TreeNode): Cursor {
  const { profile, matches, state, update } = usePage();
  const [path, setPath] = useState<number[]>();
  const node = useMemo(() => {
    if (matches && state.match > 0) {
      const isMatch = (id: number) => matches.has({ function: id });
      return nth(findNodes(root, isMatch), state.match);
    }
    const chosen = path && follow(root, path);
    if (chosen?.function === state.function && chosen.depth === path?.length) return chosen;
    const isSelected = (id: number) => id === state.function;
    return state.function ? nth(findNodes(root, isSelected), 1) : undefined;
  }, [root, path, matches, state.match, state.function]);
  const moveTo: Cursor["moveTo"] = (to, isPassing, change) => {
    setPath(to.path());
    return update({ ...selecting(to.function), ...change }, isPassing);
  };
  const start = useMemo(
    () => (state.inverted ? undefined : findStartOfMine(profile, root)),
    [root],
  );
  return { node, start, moveTo };
}
