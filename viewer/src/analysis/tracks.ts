/* The timeline's rows: commands, and the threads of each. Times are in ticks. */
import { Role, type Metric } from "../data";
import { plural, sum } from "../numbers";
import { runsByCommand } from "./commands";
import { obtain, type Profile } from "./profile";

/* Beyond the first few, a track needs this share to stand alone. The rest share one. */
const FEW_TRACKS = 10;
const SMALLEST_SHARE = 0.01;
/** A command with no more runs than this shows its threads from the start. */
const FEW_RUNS = 3;

/** A thread's entries, which are neighbours. */
export interface Stretch {
  thread: number;
  role: Role;
  first: number;
  end: number;
  value: number;
  /** The part of `value` that is no wait. */
  work: number;
}

export interface Track {
  name: string;
  note: string;
  stretches: Stretch[];
  /** The processes that it shows, as indexes. */
  runs: number[];
  /** It has all the runs of one command. */
  isCommand?: boolean;
  children: Track[];
  startsOpen?: boolean;
}

/** The working threads come first, and then the busiest. */
export function stretchesOf(profile: Profile, metric: Metric): Stretch[] {
  const waiting = profile.data.layers.findIndex(({ name }) => name === "wait");
  const stretches: Stretch[] = [];
  for (let i = 0; i < metric.value.length;) {
    const stretch = {
      thread: metric.thread[i],
      role: metric.roles[metric.thread[i]],
      first: i,
      end: i,
      value: 0,
      work: 0,
    };
    for (; metric.thread[i] === stretch.thread; i++) {
      stretch.value += metric.value[i];
      if (profile.layer[metric.stack[i]] !== waiting) stretch.work += metric.value[i];
    }
    stretches.push({ ...stretch, end: i });
  }
  return stretches.sort((a, b) => a.role - b.role || b.work - a.work || b.value - a.value);
}

/** When a process started and ended. */
export function lifeOf({ data: { processes, tick } }: Profile, run: number): [number, number] {
  return [processes.start[run] / tick, (processes.start[run] + processes.duration[run]) / tick];
}

const valueOf = (track: Track) => sum(track.stretches.map(({ value }) => value));

function join(name: string, children: Track[]): Track {
  const stretches = children.flatMap((child) => child.stretches);
  const runs = [...new Set(children.flatMap((child) => child.runs))];
  return { name, note: "", stretches, runs, children };
}

/** Puts the minor tracks under one, which comes last. */
function limit(tracks: Track[], noun: string): Track[] {
  const least = SMALLEST_SHARE * sum(tracks.map(valueOf));
  const isMajor = (track: Track, i: number) => i < FEW_TRACKS || valueOf(track) >= least;
  const rest = tracks.filter((track, i) => !isMajor(track, i));
  if (rest.length < 2) return tracks;
  return [...tracks.filter(isMajor), join(plural(rest.length, `other ${noun}`), rest)];
}

const NOUNS = [
  [Role.Helper, "VM helper thread"],
  [Role.Idle, "idle thread"],
] as const;

/** Counts threads that are set apart, as in "2 VM helper threads". */
export const describeApart = (stretches: Stretch[]) =>
  NOUNS.flatMap(([role, noun]) => {
    const count = stretches.filter((stretch) => stretch.role === role).length;
    return count > 0 ? [plural(count, noun)] : [];
  }).join(" and ");

const roleOf = ({ stretches }: Track): Role =>
  stretches.reduce((least, { role }) => Math.min(least, role), Role.Idle);

/** The working threads come first. The VM's helpers are under one track, and idle ones another. */
function arrange(threads: Track[]): Track[] {
  const having = (role: Role) => threads.filter((track) => roleOf(track) === role);
  const apart = NOUNS.map(([role, noun]) => join(plural(having(role).length, noun), having(role)));
  return [
    ...limit(having(Role.Working), "thread"),
    ...apart.filter(({ children }) => children.length > 0),
  ];
}

/** The stretches of one thread. It has several if it has called exec, and keeps the last name. */
function threadTrack({ data: { threads } }: Profile, stretches: Stretch[]): Track {
  const thread = Math.max(...stretches.map((stretch) => stretch.thread));
  const process = threads.process[thread];
  return {
    name: threads.name[thread],
    note: String(threads.tid[thread] || ""),
    stretches,
    runs: process ? [process - 1] : [],
    children: [],
  };
}

function threadTracks(profile: Profile, stretches: Stretch[]): Track[] {
  const { tid, process } = profile.data.threads;
  const groups = new Map<string, Stretch[]>();
  for (const stretch of stretches) {
    const { thread } = stretch;
    const key = process[thread] ? `${process[thread]} ${tid[thread]}` : String(thread);
    obtain(groups, key, () => []).push(stretch);
  }
  return Array.from(groups.values(), (own) => threadTrack(profile, own));
}

/** A track for each command. An imported profile may know only pids, and has one for each. */
function commandTracks(profile: Profile, all: Stretch[]): Track[] {
  const { threads, processes } = profile.data;
  const runsByName = runsByCommand(profile);
  const groups = new Map<string | number, Stretch[]>();
  for (const stretch of all) {
    const process = threads.process[stretch.thread];
    const key = process ? processes.command[process - 1] : threads.pid[stretch.thread];
    obtain(groups, key, () => []).push(stretch);
  }
  return Array.from(groups, ([key, stretches]) => {
    const isCommand = typeof key === "string";
    if (!isCommand && stretches.length === 1) return threadTrack(profile, stretches);
    const own = threadTracks(profile, stretches);
    const runs = (isCommand && runsByName.get(key)) || [];
    return {
      name: isCommand ? key : "process",
      note: runs.length > 1 ? "" : `pid ${threads.pid[stretches[0].thread]}`,
      stretches,
      runs,
      isCommand,
      children: own.length > 1 ? arrange(own) : [],
      startsOpen: runs.length <= FEW_RUNS && own.length > runs.length,
    };
  });
}

/** The first has all threads. Then come the commands, or the threads if there is only one. */
export function tracksOf(profile: Profile, metric: Metric): Track[] {
  const all = stretchesOf(profile, metric);
  const threads = threadTracks(profile, all);
  if (threads.length === 1) return [{ ...threads[0], note: "", runs: [] }];
  const commands = commandTracks(profile, all).sort(
    (a, b) => roleOf(a) - roleOf(b) || valueOf(b) - valueOf(a),
  );
  return [
    { name: "All threads", note: "", stretches: all, runs: [], children: [] },
    ...(commands.length === 1 ? commands[0].children : limit(commands, "command")),
  ];
}
