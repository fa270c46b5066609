/* What the VM has reported over time. Times are in ticks. */
import { obtain, type Profile } from "./profile";

export interface Series {
  measure: number;
  times: number[];
  values: number[];
}

/** The moments of each phase, and of each gauge that moves. A phase's values stay in nanoseconds. */
export function seriesOf({ data }: Profile): Series[] {
  const found = new Map<number, Series>();
  data.moments.time.forEach((time, i) => {
    const measure = data.moments.measure[i];
    const series = obtain<number, Series>(found, measure, () => ({
      measure,
      times: [],
      values: [],
    }));
    series.times.push(time / data.tick);
    series.values.push(data.moments.value[i]);
  });
  const tells = ({ measure, values }: Series) =>
    data.measures.isPhase[measure] || values.some((value) => value !== values[0]);
  return [...found.values()].filter(tells).sort((a, b) => a.measure - b.measure);
}

export function valuesWithin({ times, values }: Series, range: number[]): number[] {
  const [from = 0, to = Infinity] = range;
  return values.filter((_, i) => times[i] >= from && times[i] < to);
}
