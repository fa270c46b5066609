/* The keys that work anywhere, and the help that lists them. */
import { useLayoutEffect } from "preact/hooks";
import { usePage, type Page } from "../page";
import { invert, selecting, switchMine, switchVm, type State } from "../state";
import { viewsOf } from "./toolbar";

const HELP = [
  ["click", "Select a function, a layer or a thread. With Shift, add a layer or a thread"],
  ["double click, Enter", "Zoom to a frame, or go from a line to its bytecode and machine code"],
  ["drag", "Keep a range of the timeline. A click there drops it"],
  ["← ↑ ↓ →", "Move in the flame graph, a table or a tree"],
  ["Esc", "Drop the search, then the selection, the zoom and the filters"],
  ["/", "Search, by text or regular expression. Enter goes to the next match"],
  ["1 2 3 4", "Choose a view"],
  ["i", "Invert: start from the innermost frames"],
  ["c", "Show only your code, and what it calls"],
  ["v", "Show the VM's own frames"],
  ["m", "Go to the next metric"],
  ["t", "Switch the theme"],
  ["Alt ←, Alt →", "Go back and forward"],
];

export const showKeys = () => document.querySelector("dialog")?.showModal();

export const NO_FILTERS = { layers: [], threads: [], range: [] };

function retreat(state: State): Partial<State> {
  if (state.search) return { search: "", match: 0 };
  if (state.function) return selecting(0);
  return state.zoom.length > 0 ? { zoom: [] } : NO_FILTERS;
}

function actionOf(key: string, page: Page): (() => unknown) | undefined {
  const { profile, selection, state, isDark, update } = page;
  const metrics = profile.data.metrics.map(({ name }) => name);
  const next = (metrics.indexOf(selection.metric.name) + 1) % metrics.length;
  const actions: Partial<Record<string, () => unknown>> = {
    "/": () => document.querySelector<HTMLInputElement>("[type=search]")?.select(),
    "?": showKeys,
    Escape: () => update(retreat(state)),
    i: () => update(invert(state)),
    c: () => update(profile.hasMine ? switchMine(state) : {}),
    v: () => update(profile.hasVmFrames ? switchVm(state) : {}),
    m: () => update({ metric: metrics[next] }),
    t: () => update({ theme: isDark ? "light" : "dark" }, true),
  };
  viewsOf(profile, state).forEach(({ id }, i) => {
    actions[i + 1] = () => update({ view: id, zoom: [] });
  });
  return actions[key];
}

export function Keys() {
  const page = usePage();
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const target = event.target as HTMLElement;
      const isTyping = target.matches("input, select") && event.key !== "Escape";
      if (isTyping || target.closest("dialog")) return;
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const action = actionOf(event.key, page);
      if (!action) return;
      event.preventDefault();
      if (target.matches("input")) target.blur();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [page]);
  return (
    <dialog aria-label="Mouse and keys" onClick={(event) => event.currentTarget.close()}>
      <h2>Mouse and keys</h2>
      <dl>
        {HELP.map(([keys, meaning]) => (
          <>
            <dt>{keys}</dt>
            <dd>{meaning}</dd>
          </>
        ))}
      </dl>
    </dialog>
  );
}
