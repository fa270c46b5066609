/* A table that renders only the rows in view, and that the keyboard can walk. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { expectSecondClick } from "./double_click";
import { useSize } from "./size";

/** As in table.css. */
const TITLES_HEIGHT = 22;
const ROW_HEIGHT = 22;
const TALL_ROW_HEIGHT = 40;
const ROWS_ABOVE_START = 2;
const SPARE_ROWS = 8;

export interface Column<Row> {
  title: string;
  /** Its class, which gives its width. */
  kind: string;
  /** In digits, where its class gives none. */
  width?: number;
  cell: (row: Row) => ComponentChildren;
  /** Numbers go the largest first, and text in order. */
  order?: (row: Row) => number | string;
}

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** An index, or -1. The table scrolls to keep it in view. */
  current: number;
  /** The index of a row to scroll to at first, if it would be low in the table. */
  start?: number;
  /** Each row has two lines. */
  isTall?: boolean;
  /** A move by the keyboard is passing. */
  onCurrent: (row: Row, isPassing: boolean) => unknown;
  /** A double click, or Enter. */
  onOpen?: (row: Row) => void;
  /** Returns whether it has used the key. */
  onKey?: (key: string, row: Row) => boolean;
  classOf?: (row: Row) => string;
  /** CSS variables that depend on which rows are in view. */
  variablesOf?: (rows: Row[]) => Record<string, number>;
  heading?: (column: Column<Row>) => ComponentChildren;
}

function stepOf(key: string, pageRows: number): number | undefined {
  const steps: Partial<Record<string, number>> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: pageRows,
    PageUp: -pageRows,
    End: Infinity,
    Home: -Infinity,
  };
  return steps[key];
}

/** A row that is just out of view comes in at the edge, and one far away comes to the middle. */
function reveal(element: HTMLElement, index: number, rowHeight: number) {
  const room = element.clientHeight - TITLES_HEIGHT - rowHeight;
  const top = index * rowHeight;
  const nearest = Math.min(Math.max(element.scrollTop, top - room), top);
  const isFar = Math.abs(nearest - element.scrollTop) > rowHeight;
  element.scrollTop = isFar ? top - room / 2 : nearest;
}

export function Table<Row>(props: TableProps<Row>) {
  const { columns, rows, current, onCurrent, onOpen } = props;
  const rowHeight = props.isTall ? TALL_ROW_HEIGHT : ROW_HEIGHT;
  const ref = useRef<HTMLDivElement>(null);
  const [scrolled, setScrolled] = useState(0);
  const pageRows = Math.ceil(useSize(ref).height / rowHeight);
  const top = Math.max(Math.min(scrolled, rows.length - pageRows), 0);
  const first = Math.max(top - SPARE_ROWS, 0);
  const hasMoved = useRef(false);
  const follow = (element: HTMLElement) => setScrolled(Math.floor(element.scrollTop / rowHeight));
  useLayoutEffect(() => {
    if (!ref.current || current < 0) return;
    reveal(ref.current, current, rowHeight);
    follow(ref.current);
    if (ref.current.closest(".panel")?.querySelector("input:focus")) hasMoved.current = true;
  }, [current, pageRows]);

  useLayoutEffect(() => {
    const { start = 0 } = props;
    if (!ref.current || current >= 0 || start * rowHeight <= ref.current.clientHeight / 2) return;
    ref.current.scrollTop = (start - ROWS_ABOVE_START) * rowHeight;
    follow(ref.current);
  }, []);

  /* The table may be in view only in part, so whatever holds it scrolls too. */
  useLayoutEffect(() => {
    const row = hasMoved.current && ref.current?.querySelector("[aria-selected=true]");
    if (!row) return;
    hasMoved.current = false;
    if (!row.closest(".details")) row.scrollIntoView({ block: "nearest" });
  });
  const moveTo = (row: Row, isPassing: boolean) => {
    hasMoved.current = true;
    onCurrent(row, isPassing);
  };
  const onClick = (row: Row) => {
    moveTo(row, false);
    expectSecondClick(() => onOpen?.(row));
  };
  const styleOf = ({ width }: Column<Row>) => (width ? { "--digits": width } : undefined);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== ref.current || event.altKey || rows.length === 0) return;
    const step = stepOf(event.key, pageRows - 2);
    if (step !== undefined) {
      moveTo(rows[Math.min(Math.max(current + step, 0), rows.length - 1)], true);
    } else if (current >= 0 && event.key === "Enter" && onOpen) {
      onOpen(rows[current]);
    } else if (current < 0 || !props.onKey?.(event.key, rows[current])) {
      return;
    }
    event.preventDefault();
  };

  return (
    <div
      ref={ref}
      class="table"
      role="grid"
      aria-label={props.label}
      aria-rowcount={rows.length + 1}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={(event) => follow(event.currentTarget)}
    >
      <div class="row titles" role="row">
        {columns.map((column) => (
          <div class={column.kind} style={styleOf(column)} role="columnheader">
            {props.heading?.(column) ?? column.title}
          </div>
        ))}
      </div>
      <div
        class="rows"
        style={{
          "--row-height": `${rowHeight}px`,
          height: rows.length * rowHeight,
          paddingTop: first * rowHeight,
          ...props.variablesOf?.(rows.slice(top, top + pageRows)),
        }}
      >
        {rows.slice(first, first + pageRows + 2 * SPARE_ROWS).map((row, i) => (
          <div
            key={first + i}
            class={`row ${props.classOf?.(row) ?? ""}`}
            role="row"
            aria-rowindex={first + i + 2}
            aria-selected={first + i === current}
            onClick={() => onClick(row)}
          >
            {columns.map((column) => (
              <div class={column.kind} style={styleOf(column)} role="gridcell">
                {column.cell(row)}
              </div>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
