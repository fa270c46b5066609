import { useMemo } from "preact/hooks";
import { vmParts, type VmNode } from "../../analysis/vm";
import type { VmData, VmSection } from "../../data";
import { amount, count, percent, sum } from "../../numbers";
import { usePage } from "../../page";
import { Swatch } from "../../widgets/cells";
import { VmFunctions } from "./vm_functions";

interface ShareRow {
  name: string;
  depth: number;
  value: number;
  samples: number;
  isInVm: boolean;
  layer?: number;
}

/** How the cost divides between the VM and the rest, and within the VM. */
function Samples({ vm, parts }: { vm: VmData; parts: VmNode[] }) {
  const { profile, selection } = usePage();
  const inside = parts.filter((_, i) => vm.parts[i].isInVm);
  const inVm = sum(inside.map(({ value }) => value));
  const samples = sum(inside.map((part) => part.samples));
  const rows: ShareRow[] = [{ name: "In the VM", depth: 0, value: inVm, samples, isInVm: true }];
  parts.forEach((part, i) => {
    const { isInVm, isSplitByLayer } = vm.parts[i];
    rows.push({ ...part, depth: +isInVm, isInVm });
    if (!isSplitByLayer) return;
    part.layers.forEach((value, layer) => {
      const { name } = profile.data.layers[layer];
      rows.push({ name, depth: 2, value, samples: part.layerSamples[layer], isInVm, layer });
    });
  });
  return (
    <table aria-label="Samples">
      <tr>
        <th>where</th>
        {["samples", selection.metric.name, "of VM", "of all"].map((title) => (
          <th class="number">{title}</th>
        ))}
      </tr>
      {rows.map((row) => (
        <tr>
          <td style={{ paddingLeft: `${row.depth}em` }}>
            {row.layer !== undefined && <Swatch layer={row.layer} />}
            {row.name}
          </td>
          <td class="number">{count(row.samples)}</td>
          <td class="number">{amount(row.value, selection.metric)}</td>
          <td class="number">{row.isInVm && inVm > 0 && percent(row.value, inVm)}</td>
          <td class="number">{percent(row.value, selection.total)}</td>
        </tr>
      ))}
    </table>
  );
}

function Section({ section: { title, columns } }: { section: VmSection }) {
  const { isFiltered } = usePage().selection;
  const kind = (column: VmSection["columns"][number]) => (column.isText ? "" : "number");
  return (
    <details class="section" open>
      <summary>
        {title} {isFiltered && <span class="faint">of the whole run</span>}
      </summary>
      <table>
        {columns.some((column) => column.title) && (
          <tr>
            {columns.map((column) => (
              <th class={kind(column)}>{column.title}</th>
            ))}
          </tr>
        )}
        {columns[0].cells.map((_, row) => (
          <tr>
            {columns.map((column) => (
              <td class={kind(column)}>{column.cells[row]}</td>
            ))}
          </tr>
        ))}
      </table>
    </details>
  );
}

export function VmReport({ vm }: { vm: VmData }) {
  const { selection } = usePage();
  const parts = useMemo(() => vmParts(selection, vm), [selection, vm]);
  return (
    <div class="vm-report">
      {selection.total > 0 && (
        <>
          <details class="section" open>
            <summary>Samples</summary>
            <Samples vm={vm} parts={parts} />
          </details>
          <details class="section" open>
            <summary>Functions</summary>
            <VmFunctions parts={parts} />
          </details>
        </>
      )}
      {vm.sections.map((section) => (
        <Section section={section} />
      ))}
    </div>
  );
}
