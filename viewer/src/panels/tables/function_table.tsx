import { useMemo } from "preact/hooks";
import type { FunctionCost } from "../../analysis/functions";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { costColumn, countColumn, minor, NAME_COLUMN } from "../../widgets/columns";
import { SortedTable } from "../../widgets/sorted_table";

export function FunctionTable({ costs }: { costs: FunctionCost[] }) {
  const { profile, selection, matches, state, update } = usePage();
  /* The table's sort is stable, so totals break its ties. */
  const rows = useMemo(() => [...costs].sort((a, b) => b.total - a.total), [costs]);
  const columns = useMemo(
    () => [
      costColumn<FunctionCost>(
        "Self",
        (row) => row.self,
        (row) => row.layers,
      ),
      costColumn<FunctionCost>("Total", (row) => row.total),
      ...countColumn("Calls", costs, (row) => row.calls),
      ...countColumn("Volume", costs, (row) => row.volume).map(minor),
      NAME_COLUMN,
    ],
    [costs],
  );
  return (
    <>
      <SortedTable<FunctionCost>
        label="Functions"
        columns={columns}
        rows={rows}
        isShown={matches?.has}
        isCurrent={(row) => row.function === state.function}
        onCurrent={(row, isPassing) => update(selecting(row.function), isPassing)}
      />
      {selection.isFiltered && profile.data.counts.calls.some(Boolean) && (
        <p class="footnote">Calls are counted for the whole run, so a filter hides them.</p>
      )}
    </>
  );
}
