/* When a track's cost fell. Times are in ticks. */
import type { Metric } from "../data";
import type { Profile } from "./profile";
import type { Track } from "./tracks";

/** A span stands for the time from its tick on, and any other entry for the time up to its tick. */
const isSpan = (metric: Metric, entry: number) => metric.hasSpans && metric.samples[entry] === 0;

/** For how many ticks an entry is drawn. */
function lengthOf(profile: Profile, metric: Metric, entry: number): number {
  return metric.unit === "nanoseconds" ? Math.max(metric.value[entry] / profile.data.tick, 1) : 1;
}

export function endOf(profile: Profile, metric: Metric): number {
  let end = profile.data.duration / profile.data.tick;
  for (let i = 0; i < metric.value.length; i++) {
    end = Math.max(end, metric.tick[i] + (isSpan(metric, i) ? lengthOf(profile, metric, i) : 1));
  }
  return Math.ceil(end);
}

/** By layer, the cost in each of `count` equal parts of the time up to `end`. */
export function activity(
  profile: Profile,
  metric: Metric,
  track: Track,
  end: number,
  count: number,
) {
  const layers = profile.data.layers.map(() => new Float64Array(count));
  for (const stretch of track.stretches) {
    for (let i = stretch.first; i < stretch.end; i++) {
      const length = lengthOf(profile, metric, i);
      const from = (metric.tick[i] - (isSpan(metric, i) ? 0 : length - 1)) * (count / end);
      const to = from + length * (count / end);
      const parts = layers[profile.layer[metric.stack[i]]];
      for (let part = Math.max(Math.floor(from), 0); part < to && part < count; part++) {
        const overlap = Math.min(to, part + 1) - Math.max(from, part);
        parts[part] += (metric.value[i] * overlap) / (to - from);
      }
    }
  }
  return layers;
}
