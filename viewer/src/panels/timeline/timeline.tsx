import { useMemo, useRef, useState } from "preact/hooks";
import { endOf } from "../../analysis/activity";
import { seriesOf } from "../../analysis/series";
import { tracksOf } from "../../analysis/tracks";
import { time } from "../../numbers";
import { usePage } from "../../page";
import { useSize } from "../../widgets/size";
import { Splitter } from "../../widgets/splitter";
import type { Scale } from "./lane";
import { GaugeLane, PhaseLane } from "./measure_lanes";
import { RangeFields } from "./range_fields";
import { TrackLanes } from "./track_lanes";

const PIXELS_A_MARK = 90;
/** A shorter drag is a click. */
const SHORTEST_DRAG = 3;

function Marks({ scale }: { scale: Scale }) {
  const { tick } = usePage().profile.data;
  if (scale.width === 0) return null;
  const least = (scale.end * PIXELS_A_MARK) / scale.width;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const count = Math.max(Math.ceil((scale.end - least / 2) / step), 0);
  return (
    <>
      {Array.from({ length: count }, (_, i) => (
        <span style={{ left: `${(100 * i * step) / scale.end}%` }}>
          {time(i * step * tick).replace(/\.0+ |(\.\d)0 /, "$1 ")}
        </span>
      ))}
    </>
  );
}

export function Timeline() {
  const { profile, selection, state, update } = usePage();
  const axis = useRef<HTMLDivElement>(null);
  const panel = useRef<HTMLElement>(null);
  const { width } = useSize(axis);
  const [isOpen, setOpen] = useState(true);
  const [drag, setDrag] = useState<[number, number]>();
  const end = useMemo(() => endOf(profile, selection.metric), [selection.metric]);
  const scale = useMemo(() => ({ end, width }), [end, width]);
  const [whole, ...tracks] = useMemo(() => tracksOf(profile, selection.metric), [selection.metric]);
  const series = useMemo(() => seriesOf(profile), [profile]);
  const { isPhase } = profile.data.measures;

  const tickAt = ({ clientX }: PointerEvent) => {
    const x = clientX - (axis.current?.getBoundingClientRect().left ?? 0);
    return Math.round(Math.min(Math.max(x / width, 0), 1) * end);
  };
  const ordered = (range: number[]) => [...range].sort((a, b) => a - b);
  const onPointerDown = (event: PointerEvent) => {
    const target = event.target as HTMLElement;
    if (event.button !== 0 || !target.closest(".plot")) return;
    target.setPointerCapture(event.pointerId);
    setDrag([tickAt(event), tickAt(event)]);
  };
  const onPointerUp = (event: PointerEvent) => {
    if (!drag) return;
    const [from, to] = ordered([drag[0], tickAt(event)]);
    update({ range: ((to - from) * width) / end >= SHORTEST_DRAG ? [from, to] : [] });
    setDrag(undefined);
  };
  const [from = 0, to = end] = drag && drag[0] !== drag[1] ? ordered(drag) : state.range;

  return (
    <>
      <section
        ref={panel}
        class="panel timeline"
        aria-label="Timeline"
        onPointerDown={onPointerDown}
        onPointerMove={(event) => drag && setDrag([drag[0], tickAt(event)])}
        onPointerUp={onPointerUp}
        onPointerCancel={() => setDrag(undefined)}
      >
        <div class="lanes">
          <div class="lane axis">
            <div class="label">
              <button
                class={isOpen ? "fold open" : "fold shut"}
                aria-label="Timeline"
                aria-expanded={isOpen}
                onClick={() => setOpen(!isOpen)}
              />
              <RangeFields end={end} />
            </div>
            <div class="plot" ref={axis}>
              <Marks scale={scale} />
            </div>
          </div>
          {isOpen && (
            <>
              <TrackLanes track={whole} scale={scale} isWhole />
              {series.map(
                (each) => !!isPhase[each.measure] && <PhaseLane series={each} scale={scale} />,
              )}
              {series.map(
                (each) => !isPhase[each.measure] && <GaugeLane series={each} scale={scale} />,
              )}
              {tracks.map((track) => (
                <TrackLanes key={`${track.name} ${track.note}`} track={track} scale={scale} />
              ))}
            </>
          )}
          {(from > 0 || to < end) && (
            <div class="shades">
              <i style={{ width: `${(100 * from) / end}%` }} />
              <i style={{ width: `${100 - (100 * Math.min(to, end)) / end}%` }} />
            </div>
          )}
        </div>
      </section>
      <Splitter label="Height of the timeline" panel={panel} />
    </>
  );
}
