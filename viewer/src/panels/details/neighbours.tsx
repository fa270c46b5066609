import { useState } from "preact/hooks";
import type { Neighbour } from "../../analysis/functions";
import { placeOfLine } from "../../analysis/listings";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { costColumn, countColumn } from "../../widgets/columns";
import { Name } from "../../widgets/name";
import { Table, type Column } from "../../widgets/table";

/**
 * Callers or callees. A click goes to that function, and in a caller to the line of the call. The
 * keyboard moves without going, until Enter.
 */
export function Neighbours({ title, rows }: { title: string; rows: Neighbour[] }) {
  const { profile, update } = usePage();
  const { file, line, bytecode } = profile.data.locations;
  const [cursor, setCursor] = useState<Neighbour>();
  const open = ({ function: id, site = 0 }: Neighbour) => {
    const isOwnFile = file[site] === profile.data.functions.file[id];
    update(selecting(id, isOwnFile ? line[site] : 0, bytecode[site]));
  };
  const placeOf = ({ place, site = 0 }: Neighbour) =>
    line[site] ? placeOfLine(profile.data, file[site], line[site]) : place;
  const columns: Column<Neighbour>[] = [
    costColumn("Total", (row) => row.value),
    ...countColumn("Calls", rows, (row) => row.calls),
    { title, kind: "text", cell: (row) => <Name named={{ ...row, place: placeOf(row) }} /> },
  ];
  return rows.length === 0 ? null : (
    <Table
      label={title}
      columns={columns}
      rows={rows}
      current={cursor ? rows.indexOf(cursor) : -1}
      onCurrent={(row, isPassing) => (isPassing ? setCursor(row) : open(row))}
      onKey={(key, row) => {
        if (key === "Enter") open(row);
        return key === "Enter";
      }}
    />
  );
}
