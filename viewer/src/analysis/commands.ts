/* The programs that ran: by command, and then by run. */
import { sum } from "../numbers";
import { obtain, type Profile } from "./profile";

export interface CommandNode {
  id: number | string;
  depth: number;
  parent?: CommandNode;
  children: () => CommandNode[];
  name: string;
  /** Indexes of `processes`. */
  runs: number[];
  wall: number;
  cpu: number;
}

export function runsByCommand({ data }: Profile): Map<string, number[]> {
  const runs = new Map<string, number[]>();
  data.processes.command.forEach((name, run) => obtain(runs, name, () => []).push(run));
  return runs;
}

/** The longest come first. A command that ran once stands for that run. */
export function commandTree(profile: Profile): CommandNode {
  const { processes } = profile.data;
  const nameOf = (run: number) =>
    processes.shortArguments[run] || processes.arguments[run] || processes.command[run];
  const make = (
    id: number | string,
    depth: number,
    name: string,
    runs: number[],
    below: CommandNode[],
  ) => {
    const wall = sum(runs.map((run) => processes.duration[run]));
    const cpu = sum(runs.map((run) => processes.cpu[run]));
    const node: CommandNode = { id, depth, name, runs, wall, cpu, children: () => below };
    for (const child of below.sort((a, b) => b.wall - a.wall)) child.parent = node;
    return node;
  };
  const commands = Array.from(runsByCommand(profile), ([name, runs]) =>
    runs.length === 1
      ? make(name, 1, nameOf(runs[0]), runs, [])
      : make(
          name,
          1,
          name,
          runs,
          runs.map((run) => make(run, 2, nameOf(run), [run], [])),
        ),
  );
  return make("", 0, "", [], commands);
}
