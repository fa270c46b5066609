import { useState } from "preact/hooks";
import { parseTime, time } from "../../numbers";
import { usePage } from "../../page";

const SECOND = 1e9;

/** Once a time is entered it shows `ticks` again. Text that is no time is given as none. */
function TimeField(props: { label: string; ticks: number; onTime: (ticks?: number) => void }) {
  const { tick } = usePage().profile.data;
  const [draft, setDraft] = useState<string>();
  return (
    <input
      aria-label={props.label}
      value={draft ?? String((props.ticks * tick) / SECOND)}
      onInput={({ currentTarget }) => setDraft(currentTarget.value)}
      onChange={({ currentTarget }) => {
        const nanoseconds = parseTime(currentTarget.value);
        setDraft(undefined);
        props.onTime(nanoseconds && Math.round(nanoseconds / tick));
      }}
    />
  );
}

/** The range in seconds, for the keyboard, and to give to --from and --to. */
export function RangeFields({ end }: { end: number }) {
  const { profile, state, update } = usePage();
  const [isRefused, setRefused] = useState(false);
  const [from = 0, to = end] = state.range;
  const keep = (start?: number, stop?: number) => {
    const isValid = start !== undefined && stop !== undefined && start < Math.min(stop, end);
    setRefused(!isValid);
    if (isValid) update({ range: start > 0 || stop < end ? [start, stop] : [] });
  };
  /* An end that passes the other frees it, so the two can be typed in either order. */
  const keepFrom = (ticks?: number) => keep(ticks, ticks && ticks >= to ? end : to);
  const keepTo = (ticks?: number) => keep(ticks && ticks <= from ? 0 : from, ticks);
  return (
    <span class="range" onInput={() => setRefused(false)}>
      <TimeField label="From, in seconds" ticks={from} onTime={keepFrom} />–
      <TimeField label="To, in seconds" ticks={to} onTime={keepTo} />s
      {isRefused && (
        <span role="alert" onClick={() => setRefused(false)}>
          Give a time within {time(end * profile.data.tick)}, such as 0.4 or 400ms.
        </span>
      )}
    </span>
  );
}
