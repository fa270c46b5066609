/* Columns that several tables have. */
import type { Named } from "../analysis/profile";
import { count } from "../numbers";
import { Count, Share } from "./cells";
import { Name } from "./name";
import type { Column } from "./table";

export const NAME_COLUMN: Column<Named> = {
  title: "Function",
  kind: "text",
  cell: (row) => <Name named={row} />,
  order: (row) => row.name,
};

export function costColumn<Row>(
  title: string,
  of: (row: Row) => number | undefined,
  layersOf?: (row: Row) => number[] | undefined,
): Column<Row> {
  return {
    title,
    kind: "cost",
    cell: (row) => <Share value={of(row)} layers={layersOf?.(row)} />,
    order: (row) => of(row) ?? 0,
  };
}

/** None, unless some row has a count. It is wide enough for the largest in full. */
export function countColumn<Row>(
  title: string,
  rows: Row[],
  of: (row: Row) => number | null,
): Column<Row>[] {
  const largest = rows.reduce((most, row) => Math.max(most, of(row) ?? 0), 0);
  const column: Column<Row> = {
    title,
    kind: "count",
    width: Math.max(count(largest).length, title.length + 1),
    cell: (row) => <Count value={of(row)} />,
    order: (row) => of(row) ?? -1,
  };
  return largest > 0 ? [column] : [];
}

/** A phone has no room for it. */
export const minor = <Row,>(column: Column<Row>) => ({ ...column, kind: `${column.kind} minor` });
