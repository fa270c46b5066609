/* The rows of the timeline that show what the VM has reported. */
import { useEffect, useRef, useState } from "preact/hooks";
import { valuesWithin, type Series } from "../../analysis/series";
import { amount, count, sum, time } from "../../numbers";
import { usePage } from "../../page";
import { blank } from "../../widgets/size";
import { Lane, LANE_HEIGHT, type Scale } from "./lane";

const GAUGE_HEIGHT = 20;
const GAUGE_COLOR = "#7d8798";

const largestOf = (values: number[]) => values.reduce((a, b) => Math.max(a, b), -Infinity);

/** Pauses, such as the collector's. */
export function PhaseLane({ series, scale }: { series: Series; scale: Scale }) {
  const {
    profile: { data },
    state,
  } = usePage();
  const { times, values, measure } = series;
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = { width: scale.width, height: LANE_HEIGHT };
  const [pointed, setPointed] = useState<number>();
  const pixels = (ticks: number) => (ticks * scale.width) / scale.end;
  const longest = largestOf(values);
  useEffect(() => {
    const context = blank(canvas.current, size);
    if (!context) return;
    context.fillStyle = data.layers[data.measures.layer[measure]].color;
    times.forEach((start, i) => {
      /* Most are thinner than a pixel, so height shows their length too. */
      const height = size.height * (0.3 + (0.7 * values[i]) / (longest || 1));
      context.fillRect(
        pixels(start),
        size.height - height,
        Math.max(pixels(values[i] / data.tick), 1),
        height,
      );
    });
  }, [series, scale]);
  const point = ({ offsetX }: MouseEvent) => {
    const isNear = (i: number) =>
      offsetX >= pixels(times[i]) - 3 && offsetX <= pixels(times[i] + values[i] / data.tick) + 3;
    const near = values.filter((_, i) => isNear(i));
    setPointed(near.length > 0 ? largestOf(near) : undefined);
  };
  const kept = valuesWithin(series, state.range);
  const label = (
    <span
      title={`${data.measures.name[measure]}: ${time(sum(kept))} in all, and at most ${time(Math.max(largestOf(kept), 0))}`}
    >
      <bdi>{data.measures.name[measure]}</bdi>
      <span class="faint">{pointed === undefined ? `×${count(kept.length)}` : time(pointed)}</span>
    </span>
  );
  return (
    <Lane label={label}>
      <canvas
        ref={canvas}
        style={size}
        onMouseMove={point}
        onMouseLeave={() => setPointed(undefined)}
      />
    </Lane>
  );
}

/** The area under a gauge's values. Its scale starts from zero, unless a value is lower. */
function drawGauge(context: CanvasRenderingContext2D, { times, values }: Series, scale: Scale) {
  const least = values.reduce((a, b) => Math.min(a, b), 0);
  const span = Math.max(largestOf(values), 0) - least || 1;
  const xOf = (i: number) => (times[i] * scale.width) / scale.end;
  const yOf = (value: number) => GAUGE_HEIGHT - ((value - least) / span) * (GAUGE_HEIGHT - 1);
  context.beginPath();
  values.forEach((value, i) => context.lineTo(xOf(i), yOf(value)));
  context.strokeStyle = GAUGE_COLOR;
  context.stroke();
  context.lineTo(xOf(values.length - 1), yOf(0));
  context.lineTo(xOf(0), yOf(0));
  context.fillStyle = `${GAUGE_COLOR}40`;
  context.fill();
}

/** Its label has the value under the pointer, or else the largest in the range. */
export function GaugeLane({ series, scale }: { series: Series; scale: Scale }) {
  const { profile, state } = usePage();
  const { name, unit } = profile.data.measures;
  const { times, values, measure } = series;
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = { width: scale.width, height: GAUGE_HEIGHT };
  const [pointed, setPointed] = useState<number>();
  useEffect(() => {
    const context = blank(canvas.current, size);
    if (context) drawGauge(context, series, scale);
  }, [series, scale]);
  const point = ({ offsetX }: MouseEvent) => {
    const distance = (i: number) => Math.abs(times[i] - (offsetX * scale.end) / scale.width);
    setPointed(values[times.reduce((best, _, i) => (distance(i) < distance(best) ? i : best), 0)]);
  };
  const shown = pointed ?? largestOf(valuesWithin(series, state.range));
  const label = (
    <span title={name[measure]}>
      <bdi>{name[measure]}</bdi>
      <span class="faint">{isFinite(shown) && amount(shown, { unit: unit[measure] })}</span>
    </span>
  );
  return (
    <Lane label={label}>
      <canvas
        ref={canvas}
        style={size}
        onMouseMove={point}
        onMouseLeave={() => setPointed(undefined)}
      />
    </Lane>
  );
}
