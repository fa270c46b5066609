import { useMemo } from "preact/hooks";
import { callTree, changeTree } from "../../analysis/tree";
import { usePage } from "../../page";
import { viewOf } from "../toolbar";
import { CallTree } from "./call_tree";
import { useCursor } from "./cursor";
import { Flame } from "./flame";
import { VmReport } from "./vm_report";

export function MainView() {
  const { profile, selection, comparison, state } = usePage();
  const view = viewOf(profile, state);
  const root = useMemo(
    () =>
      comparison
        ? changeTree(profile, comparison, state.inverted)
        : callTree(selection, state.inverted),
    [selection, comparison, state.inverted],
  );
  const cursor = useCursor(root);
  if (view === "vm" && profile.data.vm) return <VmReport vm={profile.data.vm} />;
  if (root.total === 0) {
    const reason = selection.isFiltered ? "The filters keep nothing." : "This metric has no cost.";
    return <p class="nothing">{reason}</p>;
  }
  const View = view === "tree" ? CallTree : Flame;
  return (
    <>
      <View root={root} cursor={cursor} />
      {selection.isOnlyMine && <p class="footnote">{profile.data.mine}</p>}
    </>
  );
}
