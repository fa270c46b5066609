import { useMemo, useState } from "preact/hooks";
import { lineCosts, type LineCost } from "../../analysis/lines";
import { placeOfLine, textOfLine } from "../../analysis/listings";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { Share } from "../../widgets/cells";
import { Cut, Place, shortNameOf } from "../../widgets/name";
import { Table } from "../../widgets/table";

/** Its place and what it was mostly in, and under those its text. */
function Line({ row }: { row: LineCost }) {
  const { data, functions } = usePage().profile;
  const name = row.function ? shortNameOf(functions[row.function]) : "outside your code";
  const place = row.file && row.line ? placeOfLine(data, row.file, row.line) : "";
  const text = textOfLine(data, row.file, row.line);
  const destination = row.mostlyIn === "itself" ? "" : `mostly in ${row.mostlyIn}`;
  return (
    <div title={[`${place}  ${name}`, text, destination].join("\n").trim()}>
      <span class={row.function ? "named mine" : "named"}>
        <Cut text={place || name} /> <Place text={destination} />
      </span>
      {text ? <code class="source">{text}</code> : <bdi class="source faint">{place && name}</bdi>}
    </div>
  );
}

/** A click selects a line. Shares are of `whole`, or else of the selection. */
export function Lines(props: { label: string; rows: LineCost[]; whole?: number }) {
  const { label, rows, whole } = props;
  const { profile, state, update } = usePage();
  const [chosen, setChosen] = useState<LineCost>();
  const isSame = (row: LineCost) =>
    row.function === state.function &&
    row.function === chosen?.function &&
    row.file === chosen.file &&
    row.line === chosen.line;
  const select = (row: LineCost, isPassing: boolean) => {
    const isOwnFile = row.file === profile.data.functions.file[row.function];
    setChosen(row);
    update({ ...selecting(row.function, isOwnFile ? row.line : 0), level: "" }, isPassing);
  };
  return (
    <Table
      label={label}
      isTall={rows.some((row) => row.line > 0)}
      columns={[
        { title: "Own", kind: "cost", cell: (row) => <Share value={row.own} whole={whole} /> },
        { title: label, kind: "text", cell: (row) => <Line row={row} /> },
      ]}
      rows={rows}
      current={rows.findIndex(isSame)}
      onCurrent={select}
    />
  );
}

export function LineTable() {
  const { profile, selection, matches } = usePage();
  const all = useMemo(() => lineCosts(selection), [selection]);
  const rows = useMemo(() => (matches ? all.filter(matches.has) : all), [all, matches]);
  return (
    <>
      <Lines label="Your lines" rows={rows} />
      <p class="footnote">
        Own is the line itself, and all that it calls outside your code. {profile.data.mine}
      </p>
    </>
  );
}
