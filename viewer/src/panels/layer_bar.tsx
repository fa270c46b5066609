import { useMemo } from "preact/hooks";
import { describeApart, stretchesOf } from "../analysis/tracks";
import { amount, percent, plural, sum } from "../numbers";
import { usePage } from "../page";
import { toggle } from "../state";
import { isAdding } from "../widgets/cells";
import { NO_FILTERS } from "./keys";

const SMALLEST_NOTED = 0.01;

/** Says which threads the figures leave out, though the user has not chosen that. */
function ThreadsApart() {
  const { profile, selection, state, update } = usePage();
  const all = useMemo(() => stretchesOf(profile, selection.metric), [selection.metric]);
  const apart = all.filter(({ thread }) => !selection.hasThread[thread]);
  const value = sum(apart.map(({ thread }) => selection.threads[thread]));
  if (state.threads.length > 0 || value <= SMALLEST_NOTED * selection.total) return null;
  return (
    <button class="link" title="Include those threads" onClick={() => update({ apart: false })}>
      without {amount(value, selection.metric)} in {describeApart(apart)}
    </button>
  );
}

export function LayerBar() {
  const { profile, selection, state, update } = usePage();
  const { metric, samples, total } = selection;
  const whole = sum(selection.layers);
  const layers = profile.data.layers
    .map((layer, id) => ({
      ...layer,
      value: selection.layers[id],
      isChosen: state.layers.includes(id),
      look: state.layers.length > 0 && !state.layers.includes(id) ? "dropped" : "",
      choose: (event: MouseEvent) =>
        update({ layers: toggle(state.layers, [id], isAdding(event)) }),
    }))
    .filter(({ value, isChosen }) => value > 0 || isChosen);
  return (
    <section class="layers" aria-label="Layers">
      {layers.length > 1 && (
        <div class="layer-bar" aria-hidden>
          {layers.map(({ name, color, value, look, choose }) => (
            <i
              class={look}
              title={name}
              style={{ flexGrow: value / whole, background: color }}
              onClick={choose}
            />
          ))}
        </div>
      )}
      <div class="legend">
        {layers.map(({ name, color, value, isChosen, look, choose }) => (
          <button
            key={name}
            class={look}
            aria-pressed={isChosen}
            title={`${amount(value, metric)}. Click to keep only this layer, or with Shift to add it`}
            onClick={choose}
          >
            <i class="swatch" style={{ background: color }} />
            {name}{" "}
            <data class="faint" value={value}>
              {percent(value, whole)}
            </data>
          </button>
        ))}
        <span class="whole">
          {selection.isFiltered && (
            <button onClick={() => update(NO_FILTERS)}>Clear filters</button>
          )}{" "}
          {metric.name} <data value={total}>{amount(total, metric)}</data>
          {samples > 0 && samples !== total && ` in ${plural(samples, "sample")}`}
          <ThreadsApart />
        </span>
      </div>
    </section>
  );
}
