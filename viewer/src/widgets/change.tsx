/* How a cost has changed since a base. */
import type { Change } from "../data";
import { mean, percent } from "../numbers";
import { usePage } from "../page";

/* Orange and blue differ to each kind of colour blindness. These three take black text. */
const MORE_HUE = 16;
const LESS_HUE = 208;
const NOISE_COLOR = "#c9ccd1";

/** It is the stronger the more the cost has changed, for its size. */
export function colorOfChange([before, after, isReal]: Change): string {
  if (!isReal) return NOISE_COLOR;
  const strength = Math.abs(after - before) / Math.max(after, before);
  return `hsl(${after > before ? MORE_HUE : LESS_HUE} 90% ${Math.round(84 - 24 * strength)}%)`;
}

function ratioOf([before, after]: Change): string {
  if (before === 0) return "";
  if (after >= 10 * before) return `×${Math.round(after / before)}`;
  return (after > before ? "+" : "−") + percent(Math.abs(after - before), before);
}

/** `fate` is for what only one side has: "new" or "gone". It takes the ratio's place. */
export function Difference({ change, fate }: { change: Change; fate?: string }) {
  const { metric } = usePage().selection;
  const [before, after, isReal, margin] = change;
  if (before === after) return null;
  return (
    <data
      class={`difference ${!isReal ? "noise" : after > before ? "more" : "less"}`}
      value={after - before}
      title={`${mean(before, metric)} → ${mean(after, metric)}`}
    >
      <span>{(after > before ? "+" : "−") + mean(Math.abs(after - before), metric)}</span>{" "}
      <span class="faint margin">{margin > 0 && `±${mean(margin, metric)}`}</span>{" "}
      <span class="ratio">{isReal ? (fate ?? ratioOf(change)) : "noise"}</span>
    </data>
  );
}

export function Sides({ change, fate }: { change: Change; fate?: string }) {
  const { metric } = usePage().selection;
  const [before, after] = change;
  return (
    <span class="sides">
      {mean(before, metric)} → {mean(after, metric)} <Difference change={change} fate={fate} />
      {before === after && <span class="faint">no change</span>}
    </span>
  );
}

export const fateOf = ({ isInBase, isInNew }: { isInBase: boolean; isInNew: boolean }) =>
  !isInBase ? "new" : !isInNew ? "gone" : undefined;
