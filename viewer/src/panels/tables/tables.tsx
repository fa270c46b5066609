/* The panel beside the graph, with a tab for the summary and for each ranking. */
import type { FunctionCost } from "../../analysis/functions";
import { usePage, type Page } from "../../page";
import { Tabs } from "../../widgets/cells";
import { ChangeTable } from "./change_table";
import { CommandTable } from "./command_table";
import { FunctionTable } from "./function_table";
import { LineTable } from "./line_table";
import { PackageTable } from "./package_table";
import { SummaryTables } from "./summary";

/** Those that have something to show. */
function tabsOf({ profile, selection }: Page, costs: FunctionCost[]) {
  const { summary } = selection.metric;
  const { packages, processes } = profile.data;
  /* A ranking needs two rows, and the first package is blank. */
  const tabs = [
    { title: "Summary", body: summary && summary.total > 0 && <SummaryTables summary={summary} /> },
    { title: "Functions", body: <FunctionTable costs={costs} /> },
    { title: "Lines", body: profile.hasMine && <LineTable /> },
    { title: "Packages", body: packages.name.length > 2 && <PackageTable costs={costs} /> },
    { title: "Commands", body: processes.pid.length > 1 && <CommandTable /> },
  ];
  return tabs.filter(({ body }) => body).map((tab) => ({ ...tab, id: tab.title.toLowerCase() }));
}

export function Tables({ costs }: { costs: FunctionCost[] }) {
  const page = usePage();
  const { comparison, state, update } = page;
  const tabs = tabsOf(page, costs);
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
