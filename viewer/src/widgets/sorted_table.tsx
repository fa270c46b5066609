import { useMemo } from "preact/hooks";
import { usePage } from "../page";
import { Table, type Column, type TableProps } from "./table";

const collator = new Intl.Collator("en", { numeric: true });

function sorted<Row>(rows: Row[], order: (row: Row) => number | string): Row[] {
  const keyed = rows.map((row) => ({ row, key: order(row) }));
  keyed.sort(({ key: a }, { key: b }) =>
    typeof a === "number" ? Number(b) - a : collator.compare(a, String(b)),
  );
  return keyed.map(({ row }) => row);
}

interface SortedProps<Row> extends Pick<
  TableProps<Row>,
  "label" | "columns" | "rows" | "onCurrent"
> {
  isCurrent: (row: Row) => boolean;
  /** A search changes this at every key, and the rows are not sorted again. */
  isShown?: (row: Row) => boolean;
}

/** It is sorted by the column that the page's state names, or else by the first. */
export function SortedTable<Row>({ isCurrent, isShown, ...props }: SortedProps<Row>) {
  const { state, update } = usePage();
  const isReversed = state.sort.startsWith("-");
  const chosen = props.columns.find(({ title }) => title === state.sort.slice(+isReversed));
  const { title: by, order } = chosen ?? props.columns[0];
  const all = useMemo(() => {
    const inOrder = sorted(props.rows, order ?? (() => 0));
    return isReversed ? inOrder.reverse() : inOrder;
  }, [props.rows, by, isReversed]);
  const rows = useMemo(() => (isShown ? all.filter(isShown) : all), [all, isShown]);
  const heading = ({ title }: Column<Row>) => (
    <button
      class={title === by ? `sorted ${isReversed ? "reversed" : ""}` : ""}
      onClick={() => update({ sort: title === by && !isReversed ? `-${title}` : title })}
    >
      {title}
    </button>
  );
  return <Table {...props} rows={rows} current={rows.findIndex(isCurrent)} heading={heading} />;
}
