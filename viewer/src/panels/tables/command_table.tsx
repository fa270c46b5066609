import { useMemo, useState } from "preact/hooks";
import { commandTree, type CommandNode } from "../../analysis/commands";
import { time } from "../../numbers";
import { usePage } from "../../page";
import { toggle } from "../../state";
import { countColumn } from "../../widgets/columns";
import { Cut } from "../../widgets/name";
import type { Column } from "../../widgets/table";
import { Folds, TreeTable } from "../../widgets/tree_table";

const folds = new Folds();

function timeColumn(title: string, of: (node: CommandNode) => number): Column<CommandNode> {
  const cell = (node: CommandNode) => <data value={of(node)}>{time(of(node))}</data>;
  return { title, kind: "count", width: 7, cell };
}

/** The whole command line, which the table may have shortened. */
function Chosen({ node }: { node: CommandNode }) {
  const { profile, state, update } = usePage();
  const { processes, threads } = profile.data;
  const runs = new Set(node.runs);
  const own = [...threads.process.keys()].filter((thread) => runs.has(threads.process[thread] - 1));
  const isKept = toggle(state.threads, own, false).length === 0;
  return (
    <div class="footnote">
      <code class="arguments">
        {(runs.size === 1 && processes.arguments[node.runs[0]]) || node.name}
      </code>
      {own.length > 0 && (
        <button aria-pressed={isKept} onClick={() => update({ threads: isKept ? [] : own })}>
          Keep only its samples
        </button>
      )}
    </div>
  );
}

export function CommandTable() {
  const { profile } = usePage();
  const root = useMemo(() => commandTree(profile), [profile]);
  const [current, setCurrent] = useState<CommandNode>();
  return (
    <>
      <TreeTable
        label="Commands"
        root={root}
        folds={folds}
        startsOpen={() => false}
        current={current}
        onCurrent={setCurrent}
        columns={[
          timeColumn("Wall", (node) => node.wall),
          timeColumn("CPU", (node) => node.cpu),
          ...countColumn("Runs", root.children(), (node) =>
            node.depth > 1 ? null : node.runs.length,
          ),
        ]}
        treeTitle="Command"
        treeCell={(node, handle) => (
          <span class="named" title={node.name}>
            {handle}
            <Cut text={node.name} />
          </span>
        )}
      />
      {current && <Chosen node={current} />}
      <p class="footnote">
        These are of the whole run. Wall time includes a command's children, and CPU time does not.
      </p>
    </>
  );
}
