import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { FunctionCost } from "../../analysis/functions";
import { packageTree, type PackageNode } from "../../analysis/packages";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { costColumn } from "../../widgets/columns";
import { Name } from "../../widgets/name";
import { Folds, nodeAt, pathTo, TreeTable, type Path } from "../../widgets/tree_table";

const folds = new Folds();

const COLUMNS = [
  costColumn<PackageNode>("Self", (node) => node.self),
  costColumn<PackageNode>("Total", (node) => node.total),
];

export function PackageTable({ costs }: { costs: FunctionCost[] }) {
  const { profile, selection, matches, update } = usePage();
  const { packages, mine } = profile.data;
  const root = useMemo(
    () => packageTree(selection, matches ? costs.filter(matches.has) : costs),
    [selection, costs, matches],
  );
  const [path, setPath] = useState<Path>([]);
  const label = ({ id, row }: PackageNode, handle: ComponentChildren) => {
    const isMine = packages.isMine[id] === 1;
    const own = { name: packages.name[id], place: isMine ? "yours" : "", layer: -1, isMine };
    return <Name named={row ?? own}>{handle}</Name>;
  };
  return (
    <>
      <TreeTable
        label="Packages"
        root={root}
        folds={folds}
        startsOpen={() => false}
        current={nodeAt(root, path)}
        onCurrent={(node, isPassing) => {
          setPath(pathTo(node));
          if (node.row) update(selecting(node.id), isPassing);
        }}
        columns={COLUMNS}
        treeTitle="Package"
        treeCell={label}
      />
      <p class="footnote">{mine}</p>
    </>
  );
}
