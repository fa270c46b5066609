/* All that the user has chosen. It lives in the URL's fragment, so back and forward work. */
import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Data } from "./data";

function firstState(data: Data) {
  return {
    view: data.comparisons.length > 0 ? "changes" : "flame",
    table: data.listing ? "functions" : "summary",
    metric: data.firstMetric,
    vm: data.startsWithVm,
    /** Whether to fold away all but the user's frames, and those that they call. */
    mine: false,
    /** Whether to leave out idle threads and the VM's helpers, unless some threads are chosen. */
    apart: true,
    inverted: false,
    search: "",
    /** Which of the search's matches is in view, from 1. A selection takes its place. */
    match: 0,
    /** Whether to list only the functions that the command's options chose. */
    listing: true,
    /** Empty for all, like `threads`. */
    layers: [] as number[],
    threads: [] as number[],
    /** Its start and its end, in ticks. */
    range: [] as number[],
    /** The ids of the frames on the way to the one that fills the flame graph. */
    zoom: [] as number[],
    function: 0,
    level: "",
    /** A line to bring into view. */
    line: 0,
    /** Likewise: an offset, plus one. */
    bytecode: 0,
    /** A column's title, after a minus if its order is reversed. */
    sort: "",
    theme: "",
  };
}

export type State = ReturnType<typeof firstState>;
type Value = State[keyof State];

/**
 * A passing change, such as a key in the search field, adds no step to the history. It returns
 * whether it has added one.
 */
export type Update = (change: Partial<State>, isPassing?: boolean) => boolean;

/** The change that selects a function, or with zero none. */
export const selecting = (id: number, line = 0, bytecode = 0): Partial<State> => ({
  function: id,
  line,
  bytecode,
  match: 0,
});

function parse(text: string, like: Value): Value {
  const numbers = (text.match(/\d+/g) ?? []).map(Number);
  if (typeof like === "string") return text;
  if (typeof like === "boolean") return text === "true";
  return typeof like === "number" ? (numbers.at(0) ?? like) : numbers;
}

function read(first: State): State {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(first).map(([key, value]) => {
    const text = given.get(key);
    return [key, text === null ? value : parse(text, value)];
  });
  return Object.fromEntries(entries) as State;
}

function fragment(state: State, first: State): string {
  const text = (value: Value) => (Array.isArray(value) ? value.join(".") : String(value));
  const keys = Object.keys(first) as (keyof State)[];
  const changed = keys.filter((key) => text(state[key]) !== text(first[key]));
  return `#${new URLSearchParams(changed.map((key) => [key, text(state[key])])).toString()}`;
}

export function useUrlState(data: Data): [State, Update] {
  const [first] = useState(() => firstState(data));
  const [state, setState] = useState(() => read(first));
  const latest = useRef(state);
  useLayoutEffect(() => {
    const follow = () => {
      const visited = read(first);
      /* The theme is a preference, so going back does not undo it. */
      const theme = latest.current.theme || visited.theme;
      setState((latest.current = { ...visited, theme }));
      if (theme !== visited.theme) history.replaceState(null, "", fragment(latest.current, first));
    };
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, [first]);
  const update = useCallback<Update>(
    (change, isPassing) => {
      const before = fragment(latest.current, first);
      setState((latest.current = { ...latest.current, ...change }));
      const after = fragment(latest.current, first);
      if (after === before) return false;
      /* This wakes the browser's other processes, so it comes after the render that is queued. */
      queueMicrotask(() => history[isPassing ? "replaceState" : "pushState"](null, "", after));
      return !isPassing;
    },
    [first],
  );
  return [state, update];
}

/** With `isAdding`, `items` join the chosen or leave them. Else they stand alone, or nothing does. */
export function toggle(chosen: number[], items: number[], isAdding: boolean): number[] {
  const others = chosen.filter((item) => !items.includes(item));
  const wereChosen = chosen.length - others.length === items.length;
  if (isAdding) return wereChosen ? others : [...others, ...items];
  return wereChosen && others.length === 0 ? [] : items;
}

/* Each makes another tree, in which the path of the zoom means nothing. */
export const invert = (state: State) => ({ inverted: !state.inverted, zoom: [] });
export const switchVm = (state: State) => ({ vm: !state.vm, zoom: [] });
export const switchMine = (state: State) => ({ mine: !state.mine, zoom: [] });
