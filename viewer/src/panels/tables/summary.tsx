/* The first screen of `seam report`: what stands out, the hot path, and the user's dearest lines. */
import { useMemo, useRef, useState } from "preact/hooks";
import type { Summary } from "../../data";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { Share } from "../../widgets/cells";
import { Name, shortNameOf } from "../../widgets/name";
import { useSize } from "../../widgets/size";
import { Table } from "../../widgets/table";
import { Lines } from "./line_table";

const INDENT = 12;
/* In pixels: about what a letter takes, and what a row has beside its names. */
const LETTER = 7.5;
const BESIDE_NAMES = 200;

/** "main › … › parse". Where room is short, the first name gives way to the last. */
function Chain({ path, row, width }: { path: Summary["hotPath"]; row: number; width: number }) {
  const { functions } = usePage().profile;
  const last = functions[path.function[row]];
  const [from, to] = [functions[path.first[row]], last].map(shortNameOf);
  const indent = path.depth[row] * INDENT;
  const fits = indent + LETTER * (from.length + to.length) + BESIDE_NAMES <= width;
  const start = !fits ? "…" : path.length[row] > 2 ? `${from} › …` : from;
  return (
    <div style={{ paddingLeft: indent }}>
      <Name named={last}>
        {from !== to && (
          <span class="faint lead-in" title={`From ${from}`}>
            {start} ›
          </span>
        )}
      </Name>
    </div>
  );
}

function HotPath({ summary: { hotPath, total }, width }: { summary: Summary; width: number }) {
  const { state, update } = usePage();
  const [chosen, setChosen] = useState(-1);
  return (
    <Table
      label="Hot path"
      columns={[
        {
          title: "Total",
          kind: "cost",
          cell: (row) => <Share value={hotPath.total[row]} whole={total} />,
        },
        {
          title: "Hot path",
          kind: "text",
          cell: (row) => <Chain path={hotPath} row={row} width={width} />,
        },
      ]}
      rows={[...hotPath.total.keys()]}
      current={hotPath.function[chosen] === state.function ? chosen : -1}
      onCurrent={(row, isPassing) => {
        setChosen(row);
        update(selecting(hotPath.function[row]), isPassing);
      }}
    />
  );
}

export function SummaryTables({ summary }: { summary: Summary }) {
  const { profile, selection } = usePage();
  const scroller = useRef<HTMLDivElement>(null);
  const { width } = useSize(scroller);
  const { findings, hotPath, lines, total } = summary;
  const rows = useMemo(
    () =>
      lines.mostlyIn.map((mostlyIn, i) => ({
        function: lines.function[i],
        file: lines.file[i],
        line: lines.line[i],
        own: lines.own[i],
        mostlyIn,
      })),
    [lines],
  );
  return (
    <>
      <div class="summary" ref={scroller}>
        {findings.length > 0 && (
          <ul class="findings" aria-label="Findings">
            {findings.map(({ text, command }) => (
              <li>
                <p>{text}</p>
                <code title={command}>{command}</code>
              </li>
            ))}
          </ul>
        )}
        {hotPath.total.length > 0 && <HotPath summary={summary} width={width} />}
        {rows.length > 0 && <Lines label="Your dearest lines" rows={rows} whole={total} />}
      </div>
      <p class="footnote">
        {selection.total !== total && <b>The summary does not follow the page's filters. </b>}
        {profile.data.mine}
      </p>
    </>
  );
}
