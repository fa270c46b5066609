import { useMemo, useState } from "preact/hooks";
import type { ListingRow } from "../../analysis/listings";
import { sum } from "../../numbers";
import { usePage } from "../../page";
import type { State } from "../../state";
import { costColumn } from "../../widgets/columns";
import { Table, type Column } from "../../widgets/table";

/** A row with this much of the listing's self cost stands out. */
const HOT_SHARE = 0.1;

export const placeOf = ({ line, bytecode = 0 }: ListingRow) => ({ line, bytecode });

function dearest(rows: ListingRow[]): ListingRow | undefined {
  const weight = (row: ListingRow) => (row.position ? (row.total ?? row.self ?? 0) : -1);
  return rows.length > 0
    ? rows.reduce((best, row) => (weight(row) > weight(best) ? row : best))
    : undefined;
}

/** The dearest row of the bytecode that is asked for, or else of the line, or else of all. */
function rowAt(rows: ListingRow[], { line, bytecode }: State): ListingRow | undefined {
  return (
    dearest(rows.filter((row) => bytecode && row.bytecode === bytecode)) ??
    dearest(rows.filter((row) => line && row.line === line)) ??
    dearest(rows)
  );
}

function columnsOf(rows: ListingRow[]): Column<ListingRow>[] {
  const width = rows.reduce((most, row) => Math.max(most, row.position?.length ?? 0), 0);
  const code = (row: ListingRow) => (
    <code>
      <span class="faint">{(row.position ?? "").padStart(width)}</span> <bdi>{row.text}</bdi>
    </code>
  );
  return [
    costColumn<ListingRow>("Self", (row) => row.self),
    ...(rows.some((row) => row.total) ? [costColumn<ListingRow>("Total", (row) => row.total)] : []),
    { title: "", kind: "code", cell: code },
  ];
}

export function Listing(props: {
  title: string;
  rows: ListingRow[];
  onOpen: (row: ListingRow) => void;
}) {
  const { rows } = props;
  const { state, update } = usePage();
  const [chosen, setChosen] = useState<ListingRow>();
  const columns = useMemo(() => columnsOf(rows), [rows]);
  const self = useMemo(() => sum(rows.map((row) => row.self ?? 0)), [rows]);
  const isAsked = ({ line, bytecode = 0 }: ListingRow) =>
    line === state.line && bytecode === state.bytecode;
  const current = chosen && isAsked(chosen) && rows.includes(chosen) ? chosen : rowAt(rows, state);
  return (
    <Table
      label={props.title}
      columns={columns}
      rows={rows}
      current={current ? rows.indexOf(current) : -1}
      onCurrent={(row) => {
        setChosen(row);
        update(placeOf(row), true);
      }}
      onOpen={props.onOpen}
      classOf={(row) =>
        !row.position ? "remark" : (row.self ?? 0) > HOT_SHARE * self ? "hot" : ""
      }
    />
  );
}
