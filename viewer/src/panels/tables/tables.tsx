/* The panel beside the graph, with a tab for each ranking. */
import type { FunctionCost } from "../../analysis/functions";
import { usePage } from "../../page";
import { Tabs } from "../../widgets/cells";
import { ChangeTable } from "./change_table";
import { CommandTable } from "./command_table";
import { FunctionTable } from "./function_table";

export function Tables({ costs }: { costs: FunctionCost[] }) {
  const { profile, comparison, state, update } = usePage();
  const ranked = [
    { id: "functions", title: "Functions", isOffered: true, body: <FunctionTable costs={costs} /> },
    {
      id: "commands",
      title: "Commands",
      isOffered: profile.data.processes.pid.length > 1,
      body: <CommandTable />,
    },
  ];
  const tabs = ranked.filter(({ isOffered }) => isOffered);
  const current = tabs.find(({ id }) => id === state.table) ?? tabs[0];
  if (!comparison && costs.length === 0) return null;
  return (
    <section class="panel functions" aria-label="Tables">
      {!comparison && tabs.length > 1 && (
        <div class="toolbar">
          <Tabs tabs={tabs} current={current.id} onChoice={(table) => update({ table })} />
        </div>
      )}
      {comparison ? <ChangeTable comparison={comparison} /> : current.body}
    </section>
  );
}
