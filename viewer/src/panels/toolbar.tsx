import type { Profile } from "../analysis/profile";
import { usePage } from "../page";
import { invert, switchMine, switchVm, type State } from "../state";
import { Tabs } from "../widgets/cells";
import { Search } from "./search";

export function viewsOf({ data }: Profile, state: State) {
  const isCompared = data.comparisons.some(({ metric }) => metric === state.metric);
  return [
    ...(isCompared ? [{ id: "changes", title: "Changes" }] : []),
    { id: "flame", title: "Flame graph" },
    { id: "tree", title: "Call tree" },
    ...(data.vm ? [{ id: "vm", title: "VM report" }] : []),
  ];
}

/** The view that was chosen, if this profile has it. */
export const viewOf = (profile: Profile, state: State) =>
  viewsOf(profile, state).find(({ id }) => id === state.view)?.id ?? "flame";

export function Toolbar() {
  const { profile, state, update } = usePage();
  const view = viewOf(profile, state);
  return (
    <div class="toolbar">
      <Tabs
        tabs={viewsOf(profile, state)}
        current={view}
        onChoice={(id) => update({ view: id, zoom: [] })}
      />
      {state.zoom.length > 0 && <button onClick={() => update({ zoom: [] })}>Zoom out</button>}
      {view !== "vm" && (
        <button
          aria-pressed={state.inverted}
          title="Start from the innermost frames (i)"
          onClick={() => update(invert(state))}
        >
          Inverted
        </button>
      )}
      {profile.hasMine && (view === "flame" || view === "tree") && (
        <button
          aria-pressed={state.mine}
          title={`Show only your frames, and those that they call (c). ${profile.data.mine}`}
          onClick={() => update(switchMine(state))}
        >
          My code
        </button>
      )}
      {profile.hasVmFrames && (
        <button
          aria-pressed={state.vm}
          title="Show the VM's own frames, its start-up and plumbing, and the kernel's (v)"
          onClick={() => update(switchVm(state))}
        >
          VM frames
        </button>
      )}
      <Search />
    </div>
  );
}
