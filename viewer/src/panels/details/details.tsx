/* The selected function: its figures, its listings, its callers and its callees. */
import { useMemo } from "preact/hooks";
import { neighbours, type FunctionCost } from "../../analysis/functions";
import { bytecodeListing, machineListing, sourceListing } from "../../analysis/listings";
import { amount, count, percent, plural } from "../../numbers";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { Tabs } from "../../widgets/cells";
import { fateOf, Sides } from "../../widgets/change";
import { Name } from "../../widgets/name";
import { Listing, placeOf } from "./listing";
import { Neighbours } from "./neighbours";

const LEVELS = [
  { id: "source", title: "Source", list: sourceListing },
  { id: "bytecode", title: "Bytecode", list: bytecodeListing },
  { id: "asm", title: "Machine code", list: machineListing },
];

function Figures({ cost }: { cost?: FunctionCost }) {
  const { profile, selection, comparison, state } = usePage();
  const change = comparison?.functions.find((row) => profile.idOf(row) === state.function);
  const share = (value: number) =>
    `${percent(value, selection.total)} (${amount(value, selection.metric)})`;
  if (change) {
    return (
      <span class="figures">
        self <Sides change={change.self} fate={fateOf(change)} />, total{" "}
        <Sides change={change.total} fate={fateOf(change)} />
      </span>
    );
  }
  if (!cost) return <span class="figures faint">It is not among the frames in view.</span>;
  return (
    <span class="figures faint">
      {share(cost.self)} self, {share(cost.total)} total
      {!!cost.calls && `, ${plural(cost.calls, "call")}`}
      {!!cost.volume && `, volume ${count(cost.volume)}`}
    </span>
  );
}

export function Details({ cost }: { cost?: FunctionCost }) {
  const { profile, selection, state, update } = usePage();
  const id = state.function;
  const { levels, callers, callees } = useMemo(
    () => ({
      levels: (cost ? LEVELS : [])
        .map((each) => ({ ...each, rows: each.list(selection, id) }))
        .filter(({ rows }) => rows.length > 0),
      callers: neighbours(selection, id, true),
      callees: neighbours(selection, id, false),
    }),
    [selection, id],
  );
  const level = levels.find((each) => each.id === state.level) ?? levels.at(0);
  const deeper = level && levels[(levels.indexOf(level) + 1) % levels.length];
  return (
    <section class="panel details" aria-label="Selected function">
      <div class="toolbar">
        {level && (
          <Tabs tabs={levels} current={level.id} onChoice={(chosen) => update({ level: chosen })} />
        )}
        <h2 aria-live="polite">
          <Name named={{ ...profile.functions[id], shortName: "" }} />
        </h2>
        <Figures cost={cost} />
        <button aria-label="Close" title="Close (Esc)" onClick={() => update(selecting(0))}>
          ✕
        </button>
      </div>
      <div class={level ? "parts" : "parts without-listing"}>
        {level && (
          <Listing
            key={`${id} ${level.id}`}
            title={level.title}
            rows={level.rows}
            onOpen={(row) => update({ level: deeper?.id, ...placeOf(row) })}
          />
        )}
        {callers.length + callees.length > 0 && (
          <div class="neighbours">
            <Neighbours title="Callers" rows={callers} />
            <Neighbours title="Callees" rows={callees} />
          </div>
        )}
      </div>
    </section>
  );
}
