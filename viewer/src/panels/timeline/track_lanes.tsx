/* The rows of the timeline that show commands and threads. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { activity } from "../../analysis/activity";
import { lifeOf, type Track } from "../../analysis/tracks";
import { amount, count, sum, time } from "../../numbers";
import { usePage, type Page } from "../../page";
import { toggle } from "../../state";
import { isAdding } from "../../widgets/cells";
import { blank, type Size } from "../../widgets/size";
import { pointerOf, Tip, type Pointer } from "../../widgets/tip";
import { Lane, LANE_HEIGHT, type Scale } from "./lane";

const WHOLE_HEIGHT = 30;
const PIXELS_A_PART = 3;
/** The tallest parts are cut off, or else one spike would flatten the rest. */
const UNCUT_SHARE = 0.97;
/* A process's life is a line along the bottom, since a grey block would look like a wait. */
const LIFE_COLOR = "#7d879870";
const LIFE_HEIGHT = 1;
/** How many pixels the pointer may be from a run. */
const REACH = 3;
/** Each press of "more" adds this many lanes. */
const LANES_AT_ONCE = 50;

function drawLives(
  context: CanvasRenderingContext2D,
  page: Page,
  track: Track,
  end: number,
  size: Size,
) {
  context.fillStyle = LIFE_COLOR;
  for (const run of track.runs) {
    const [from, to] = lifeOf(page.profile, run).map((tick) => (tick * size.width) / end);
    /* A gap tells a run from the next. */
    context.fillRect(from, size.height - LIFE_HEIGHT, Math.max(to - from - 1, 1), LIFE_HEIGHT);
  }
}

function drawActivity(
  context: CanvasRenderingContext2D,
  page: Page,
  track: Track,
  end: number,
  size: Size,
) {
  const { profile, selection, state } = page;
  const isTime = selection.metric.unit === "nanoseconds";
  const parts = Math.ceil(size.width / PIXELS_A_PART);
  const layers = activity(profile, selection.metric, track, end, parts);
  const heights = layers[0].map((_, part) => sum(layers.map((layer) => layer[part])));
  const sorted = heights.filter(Boolean).sort();
  const peak = sorted[Math.floor(UNCUT_SHARE * sorted.length)];
  /* For time, the full height is at least one busy thread. */
  const busy = isTime ? (profile.data.tick * end) / parts : 0;
  const full = isTime && track.stretches.length === 1 ? busy : Math.max(peak, busy);
  const edge = (part: number) => Math.round((part * size.width) / parts);
  for (let part = 0; part < parts; part++) {
    let y = size.height;
    layers.forEach((values, layer) => {
      const height = (values[part] / full) * size.height;
      if (!(height > 0)) return;
      context.globalAlpha = state.layers.length === 0 || state.layers.includes(layer) ? 1 : 0.15;
      context.fillStyle = profile.data.layers[layer].color;
      context.fillRect(edge(part), (y -= height), edge(part + 1) - edge(part), height);
    });
  }
  context.globalAlpha = 1;
}

/** Says which run is under the pointer. Of several, it is the one that started last. */
function RunTip({ track, scale, pointer }: { track: Track; scale: Scale; pointer: Pointer }) {
  const { profile } = usePage();
  const { processes } = profile.data;
  const distanceTo = (run: number) => {
    const [from, to] = lifeOf(profile, run).map((tick) => (tick * scale.width) / scale.end);
    return Math.max(from - pointer.offsetX, pointer.offsetX - to, 0);
  };
  const near = track.runs.filter((run) => distanceTo(run) <= REACH);
  const run = near.sort((a, b) => distanceTo(a) - distanceTo(b) || b - a).at(0);
  if (run === undefined) return null;
  return (
    <Tip pointer={pointer}>
      <code class="arguments">{processes.arguments[run] || processes.command[run]}</code>
      <div class="faint">
        pid {processes.pid[run]}, for {time(processes.duration[run])} from{" "}
        {time(processes.start[run])}
      </div>
    </Tip>
  );
}

function Plot({ track, scale, height }: { track: Track; scale: Scale; height: number }) {
  const page = usePage();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointer, setPointer] = useState<Pointer>();
  const size = { width: scale.width, height };
  useEffect(() => {
    const context = blank(canvas.current, size);
    if (!context) return;
    drawLives(context, page, track, scale.end, size);
    drawActivity(context, page, track, scale.end, size);
  }, [track, scale, page.state.layers.join()]);
  return (
    <>
      <canvas
        ref={canvas}
        style={size}
        onMouseMove={(event) => setPointer(event.buttons ? undefined : pointerOf(event))}
        onMouseLeave={() => setPointer(undefined)}
      />
      {pointer && <RunTip track={track} scale={scale} pointer={pointer} />}
    </>
  );
}

/** Its figures follow the range and the layers. */
function Label({
  track,
  threads,
  isChosen,
}: {
  track: Track;
  threads: number[];
  isChosen: boolean;
}) {
  const { profile, selection, state, update } = usePage();
  const [from = 0, to = Infinity] = state.range;
  const isInRange = ([start, end]: number[]) => start < to && end >= from;
  const runs = () => track.runs.filter((run) => isInRange(lifeOf(profile, run))).length;
  const note = track.isCommand && track.runs.length > 1 ? `×${count(runs())}` : track.note;
  const value = sum(track.stretches.map(({ thread }) => selection.threads[thread]));
  return (
    <button
      aria-pressed={isChosen}
      title={`${track.name} ${note}`}
      onClick={(event) =>
        update({ threads: toggle(state.threads, threads, isAdding(event) && threads.length > 0) })
      }
    >
      <bdi>
        {track.name} <span class="faint">{note}</span>
      </bdi>
      <data class="faint" value={value}>
        {amount(value, selection.metric)}
      </data>
    </button>
  );
}

/** A track's lane, and while it is open those of its children. */
export function TrackLanes(props: {
  track: Track;
  scale: Scale;
  isWhole?: boolean;
  depth?: number;
}) {
  const { track, scale, isWhole, depth = 0 } = props;
  const { selection, state } = usePage();
  const [shown, setShown] = useState(track.startsOpen ? LANES_AT_ONCE : 0);
  const threads = isWhole ? [] : track.stretches.map(({ thread }) => thread);
  const isChosen = useMemo(() => {
    const chosen = new Set(state.threads);
    return threads.some((thread) => chosen.has(thread));
  }, [track, state.threads]);
  const label = (
    <>
      {track.children.length > 0 ? (
        <button
          class={shown ? "fold open" : "fold shut"}
          aria-label={`Unfold ${track.name}`}
          aria-expanded={shown > 0}
          onClick={() => setShown(shown ? 0 : LANES_AT_ONCE)}
        />
      ) : (
        <span class="fold" />
      )}
      <Label track={track} threads={threads} isChosen={isChosen} />
    </>
  );
  const isDropped = !track.stretches.some(({ thread }) => selection.hasThread[thread]);
  return (
    <div class="track" style={{ "--depth": depth }}>
      <Lane label={label} look={isDropped ? "dropped" : ""}>
        <Plot track={track} scale={scale} height={isWhole ? WHOLE_HEIGHT : LANE_HEIGHT} />
      </Lane>
      {track.children.slice(0, shown).map((child) => (
        <TrackLanes track={child} scale={scale} depth={depth + 1} />
      ))}
      {shown > 0 && shown < track.children.length && (
        <button class="link" onClick={() => setShown(shown + LANES_AT_ONCE)}>
          {count(track.children.length - shown)} more
        </button>
      )}
    </div>
  );
}
