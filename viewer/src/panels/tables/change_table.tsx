import { useMemo } from "preact/hooks";
import type { KnownFunction } from "../../analysis/profile";
import type { Change, Comparison, FunctionChange } from "../../data";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { Difference, fateOf } from "../../widgets/change";
import { NAME_COLUMN } from "../../widgets/columns";
import { SortedTable } from "../../widgets/sorted_table";
import type { Column } from "../../widgets/table";

type Row = FunctionChange & KnownFunction;

function changeColumn(title: string, of: (row: Row) => Change): Column<Row> {
  /* Real changes come first, and within each kind the larger. */
  const order = (row: Row) => {
    const [before, after, isReal] = of(row);
    return isReal ? Math.abs(after - before) : -1 / (Math.abs(after - before) + 1);
  };
  const cell = (row: Row) => <Difference change={of(row)} fate={fateOf(row)} />;
  return { title, kind: "change", cell, order };
}

const COLUMNS = [
  changeColumn("Self", (row) => row.self),
  changeColumn("Total", (row) => row.total),
  NAME_COLUMN,
];

export function ChangeTable({ comparison }: { comparison: Comparison }) {
  const { profile, matches, state, update } = usePage();
  const rows = useMemo(
    () => comparison.functions.map((row) => ({ ...row, ...profile.functions[profile.idOf(row)] })),
    [comparison],
  );
  return (
    <SortedTable<Row>
      label="Functions"
      columns={COLUMNS}
      rows={rows}
      isShown={matches?.has}
      isCurrent={(row) => row.function === state.function}
      onCurrent={(row, isPassing) => update(selecting(row.function), isPassing)}
    />
  );
}
