import { useMemo } from "preact/hooks";
import { matchedCost } from "../analysis/search";
import { amount, percent } from "../numbers";
import { usePage } from "../page";
import { switchMine, switchVm } from "../state";

/** The cost of the stacks that have a match, as --focus would keep them. */
function Result() {
  const { selection, comparison, matches, state, update } = usePage();
  const cost = useMemo(() => matches && matchedCost(selection, matches), [selection, matches]);
  if (!matches || !cost || comparison) return null;
  const share = (value: number) => percent(value, selection.total);
  return (
    <output title="The stacks that have a match">
      <data value={cost.total}>
        {cost.total > 0
          ? `${share(cost.total)} · ${amount(cost.total, selection.metric)}`
          : "no match"}
      </data>
      {matches.isExact && <span class="faint"> by exact name</span>}
      {cost.folded > 0 && (
        <button
          class="link"
          title="Show those frames"
          onClick={() => update(selection.isOnlyMine ? switchMine(state) : switchVm(state))}
        >
          {cost.folded < cost.total && `${share(cost.folded)} `}in folded frames
        </button>
      )}
    </output>
  );
}

export function Search() {
  const { state, update } = usePage();
  /* The other tables have nothing that a search could narrow. */
  const table = ["lines", "packages"].includes(state.table) ? state.table : "functions";
  const onKeyDown = ({ key, shiftKey }: KeyboardEvent) => {
    if (key === "Enter") update({ match: Math.max(state.match + (shiftKey ? -1 : 1), 1) }, true);
  };
  return (
    <div class="search">
      <input
        type="search"
        aria-label="Search"
        placeholder="Search  /"
        spellcheck={false}
        value={state.search}
        onKeyDown={onKeyDown}
        onInput={({ currentTarget: { value } }) =>
          update({ search: value, match: value ? 1 : 0, table }, state.search !== "")
        }
      />
      <Result />
    </div>
  );
}
