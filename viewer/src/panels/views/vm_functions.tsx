/* The VM report's functions, under their kinds of code. */
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { vmTree, type VmNode } from "../../analysis/vm";
import { percent } from "../../numbers";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { costColumn, countColumn, minor } from "../../widgets/columns";
import { Name } from "../../widgets/name";
import type { Column } from "../../widgets/table";
import { Folds, nodeAt, pathTo, TreeTable, type Path } from "../../widgets/tree_table";

const folds = new Folds();

function Label({ node, handle }: { node: VmNode; handle: ComponentChildren }) {
  const known = usePage().profile.functions[node.owner];
  const tiers = node.children().flatMap(({ isTier, name }) => (isTier ? [name] : []));
  const [first, last] = node.bytecodes ?? [0, 0];
  if (node.isFunction) {
    const place = [known.place, tiers.join(", ")].filter(Boolean).join(" · ");
    return <Name named={{ ...known, place }}>{handle}</Name>;
  }
  const bytecodes = `bytecode ${first - 1}${last > first ? `–${last - 1}` : ""}`;
  return (
    <span class="named" title={node.name}>
      {handle}
      {first > 0 && <span class="faint lead-in">{bytecodes}</span>}
      <bdi class="name">{node.name}</bdi>
    </span>
  );
}

function shareColumn(title: string, of: (node: VmNode) => number): Column<VmNode> {
  const cell = (node: VmNode) =>
    node.depth > 1 && of(node) > 0 && percent(of(node), node.part.value);
  return minor({ title, kind: "count", width: 6, cell });
}

export function VmFunctions({ parts }: { parts: VmNode[] }) {
  const { profile, selection, matches, state, update } = usePage();
  const root = useMemo(() => vmTree(parts, matches), [parts, matches]);
  const [path, setPath] = useState<Path>([]);
  const chosen = nodeAt(root, path);
  const select = (node: VmNode, isPassing: boolean) => {
    /* The report lists the VM's own functions even while the other panels fold them away. */
    const isShown = selection.tally((stack) => profile.function[stack], node.owner).has(node.owner);
    const unfolding = node.owner && !isShown ? { vm: true } : {};
    setPath(pathTo(node));
    update({ ...selecting(node.owner, node.line, node.bytecodes?.[0]), ...unfolding }, isPassing);
  };
  return (
    <TreeTable
      label="VM report"
      root={root}
      folds={folds}
      startsOpen={(node) => node.depth === 1}
      current={chosen?.owner === state.function ? chosen : undefined}
      onCurrent={select}
      columns={[
        costColumn<VmNode>(
          "Of all",
          (node) => node.value,
          (node) => node.layers,
        ),
        shareColumn("Of part", (node) => node.value),
        shareColumn("Cum.", (node) => node.cumulative),
        ...countColumn("Samples", parts, (node) => node.samples),
      ]}
      treeTitle="Function"
      treeCell={(node, handle) => <Label node={node} handle={handle} />}
      classOf={(node) => (node.depth === 1 ? "part" : "")}
    />
  );
}
