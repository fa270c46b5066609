import { useMemo } from "preact/hooks";
import { describeApart, stretchesOf } from "../analysis/tracks";
import { amount, percent, sum } from "../numbers";
import { usePage } from "../page";
import { showKeys } from "./keys";
import { viewOf } from "./toolbar";

function MetricChoice() {
  const { profile, selection, comparison, update } = usePage();
  const { metrics, comparisons } = profile.data;
  const offered = metrics.filter(
    ({ name }) => !comparison || comparisons.some(({ metric }) => metric === name),
  );
  if (offered.length < 2) return null;
  return (
    <select
      aria-label="Metric"
      value={selection.metric.name}
      onChange={(event) => update({ metric: event.currentTarget.value })}
    >
      {offered.map(({ name }) => (
        <option value={name}>{name}</option>
      ))}
    </select>
  );
}

function ThreadChoice() {
  const { profile, selection, state, update } = usePage();
  const { name, tid } = profile.data.threads;
  const stretches = useMemo(() => stretchesOf(profile, selection.metric), [selection.metric]);
  const options = useMemo(
    () =>
      stretches.map(({ thread }) => (
        <option value={thread}>
          {name[thread]} {tid[thread] || ""}
        </option>
      )),
    [stretches],
  );
  if (options.length < 2 && state.threads.length === 0) return null;
  const canSetApart = describeApart(stretches) !== "" && viewOf(profile, state) !== "vm";
  const chosen = state.threads.join() || (canSetApart && state.apart ? "working" : "all");
  const choose = (value: string) => {
    const apart = canSetApart ? value === "working" : state.apart;
    update(Number(value) ? { threads: [Number(value)] } : { threads: [], apart });
  };
  return (
    <select
      aria-label="Thread"
      value={chosen}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      {canSetApart && <option value="working">Working threads</option>}
      <option value="all">All threads</option>
      {state.threads.length > 1 && <option value={chosen}>{state.threads.length} threads</option>}
      {options}
    </select>
  );
}

function Warnings({ warnings }: { warnings: string[] }) {
  const [first, ...rest] = warnings;
  return (
    <details class="warnings">
      <summary>
        {rest.length > 0 && <b>{warnings.length} notes: </b>}
        {first}
      </summary>
      {rest.map((warning) => (
        <p>{warning}</p>
      ))}
    </details>
  );
}

/** Says so if the command's own options have left samples or functions out. */
function CommandFilters() {
  const { profile, selection, state, update } = usePage();
  const { metric } = selection;
  const { keeping, listing } = profile.data;
  const kept = useMemo(() => sum(metric.value), [metric]);
  if (kept === metric.unfiltered && !listing) return null;
  return (
    <p class="kept">
      {kept !== metric.unfiltered &&
        `Shares are of the selected ${amount(kept, metric)}, which is ${percent(kept, metric.unfiltered)} of the profile. `}
      {kept !== metric.unfiltered && <code>{keeping}</code>}{" "}
      {listing && (
        <button aria-pressed={state.listing} onClick={() => update({ listing: !state.listing })}>
          List only <bdi>{listing}</bdi>
        </button>
      )}
    </p>
  );
}

export function Header() {
  const { profile, selection, comparison, isDark, update } = usePage();
  const { warnings } = comparison ?? selection.metric;
  return (
    <>
      <header>
        <h1 title={profile.data.command}>
          <span class="faint">seam</span> <bdi>{profile.data.command}</bdi>
        </h1>
        <p class="faint" title={selection.metric.description}>
          {selection.metric.description}
        </p>
        <nav>
          <MetricChoice />
          {!comparison && <ThreadChoice />}
          <button
            aria-label={isDark ? "Light theme" : "Dark theme"}
            title="Theme (t)"
            onClick={() => update({ theme: isDark ? "light" : "dark" }, true)}
          >
            ◐
          </button>
          <button aria-label="Help" title="Mouse and keys (?)" onClick={showKeys}>
            ?
          </button>
        </nav>
      </header>
      <CommandFilters />
      {warnings.length > 0 && <Warnings warnings={warnings} />}
    </>
  );
}
