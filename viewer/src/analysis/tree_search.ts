/* Finds nodes of a call tree, and makes only those that are on the way. */
import type { Profile } from "./profile";
import type { TreeNode } from "./tree";

/** After this many frames of others', such as a framework's, the user's code starts anew. */
const LONG_GAP = 6;
/** That is where it really starts if it has this share of the earlier start's cost. */
const LATER_START_SHARE = 0.2;
const SMALLEST_START_SHARE = 0.02;

/** The nodes of the wanted functions, the dearest first. */
export function* findNodes(root: TreeNode, isWanted: (id: number) => boolean): Generator<TreeNode> {
  const leads = root.guideTo(isWanted);
  /* The dearest is last. */
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.parent && isWanted(node.function)) yield node;
    for (const child of node.children().filter(leads).reverse()) {
      let [low, high] = [0, pending.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (pending[middle].total <= child.total) low = middle + 1;
        else high = middle;
      }
      pending.splice(low, 0, child);
    }
  }
}

function isAfterGap(node: TreeNode): boolean {
  let above = node.parent;
  for (let gap = 0; gap < LONG_GAP && above; gap++, above = above.parent) {
    if (above.isMine) return false;
  }
  return true;
}

function isUnder(node: TreeNode, ancestor: TreeNode): boolean {
  let above = node.parent;
  while (above && above.depth > ancestor.depth) above = above.parent;
  return above === ancestor;
}

/** Where the bulk of the user's code starts: not at a main that only enters a framework. */
export function findStartOfMine(profile: Profile, root: TreeNode): TreeNode | undefined {
  let start: TreeNode | undefined;
  if (!profile.hasMine) return undefined;
  for (const node of findNodes(root, (id) => !!profile.functions[id].isMine)) {
    if (node.total < (start ? LATER_START_SHARE * start.total : SMALLEST_START_SHARE * root.total))
      break;
    if (!start || (isAfterGap(node) && isUnder(node, start))) start = node;
  }
  return start;
}
