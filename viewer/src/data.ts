/* What src/command/page writes. Tables are by column, with the ids and meanings of profile.proto. */

type Columns<Numbers extends string, Texts extends string = never> = Record<Numbers, Float64Array> &
  Record<Texts, string[]>;

/** What the first screen of `seam report` says. Its figures are of the working threads. */
export interface Summary {
  total: number;
  findings: { text: string; command: string }[];
  /** Each row is a chain of calls from `first` to `function`, before the chains that it calls. */
  hotPath: Columns<"depth" | "first" | "function" | "length" | "total">;
  lines: Columns<"function" | "file" | "line" | "own", "mostlyIn">;
}

/** ThreadRole in src/command/analysis/thread_roles.h. */
export enum Role {
  Working,
  Helper,
  Idle,
}

/** When a stack's innermost frame is shown. */
export enum Showing {
  Always,
  WithVm,
  Never,
}

/** What a stack's innermost frame is to the ranking of the user's lines. */
export enum Charge {
  None,
  /** A line of the user's, which takes the cost under it. */
  Owner,
  /** The first function of others' that such a line calls. */
  Callee,
}

export interface Metric extends Columns<"thread" | "tick" | "stack" | "value" | "samples"> {
  name: string;
  unit: string;
  decimals: number;
  /** An entry without samples lasts for its value, from the start of its tick. */
  hasSpans: boolean;
  /** Exact counts, for example, have no times. */
  isTimed: boolean;
  description: string;
  /** Its total before the command's own filters. */
  unfiltered: number;
  warnings: string[];
  /** By thread, a Role. */
  roles: Float64Array;
  /** A call graph has none. */
  summary?: Summary;
  /** If the stacks are an estimate, the exact totals by function, and the edges. */
  graph?: Columns<"total" | "site" | "callee" | "value" | "calls">;
  /** By function: cost that belongs in its total, but whose stacks were cut above it. */
  cut?: Metric["value"];
}

/** Its rows follow one another from its address. One without an opcode is a gap. */
export interface Code extends Columns<
  "size" | "file" | "line" | "inlined" | "bytecode",
  "opcode" | "operands" | "target"
> {
  function: number;
  description: string;
  address: string;
}

export interface VmSection {
  title: string;
  columns: { title?: string; isText: boolean; cells: string[] }[];
}

export interface VmData extends Columns<
  "stack" | "part" | "function" | "file" | "line" | "bytecode",
  "tier"
> {
  parts: { title: string; isInVm: boolean; isSplitByLayer: boolean }[];
  sections: VmSection[];
}

export type Change = [before: number, after: number, isReal: boolean, margin: number];

export interface FunctionChange {
  /** What the trees call it. */
  number: number;
  /** Its id, if the profile in the page has it. */
  function?: number;
  name: string;
  shortName: string;
  place: string;
  layer: number;
  isListed: boolean;
  isInBase: boolean;
  isInNew: boolean;
  self: Change;
  total: Change;
}

export interface ChangeTree extends Columns<"parent" | "number"> {
  total: Change[];
}

export interface Comparison {
  metric: string;
  withVm: boolean;
  warnings: string[];
  whole: Change;
  layers: Change[];
  functions: FunctionChange[];
  tree: ChangeTree;
  invertedTree: ChangeTree;
}

export interface Data {
  command: string;
  firstMetric: string;
  /** The options that chose which samples are in the page, if any did. */
  keeping: string;
  /** The options that chose which functions are listed, if any did. */
  listing: string;
  startsWithVm: boolean;
  /** In nanoseconds, like all other times. */
  tick: number;
  duration: number;
  layers: { name: string; color: string }[];
  metrics: Metric[];
  functions: Columns<
    "layer" | "file" | "line" | "lastLine" | "isListed" | "package" | "isMine",
    "name" | "bareName" | "shortName" | "place" | "asDestination"
  >;
  packages: Columns<"isMine", "name">;
  /** A sentence on which code is the user's. */
  mine: string;
  counts: {
    calls: (number | null)[];
    volume?: (number | null)[];
    pairs: [caller: number, callee: number, calls: number][];
  };
  locations: Columns<"function" | "file" | "line" | "bytecode" | "layer">;
  stacks: Columns<"rowsToParent" | "location" | "showing" | "charge">;
  files: Partial<Record<number, string>>;
  source: Columns<"file" | "line", "text">;
  instructions: Columns<"function" | "offset" | "line", "opcode" | "operands">;
  codes: Partial<Record<number, Code>>;
  /** The instruction that a stack was running, once for each function that it belongs to. */
  hits: Columns<"stack" | "function" | "code" | "offset">;
  /** `process` is an index of `processes` plus one, or zero. */
  threads: Columns<"pid" | "tid" | "process", "name">;
  processes: Columns<
    "pid" | "start" | "duration" | "cpu",
    "command" | "arguments" | "shortArguments"
  >;
  measures: Columns<"layer" | "isPhase", "name" | "unit">;
  moments: Columns<"time" | "value" | "measure" | "thread">;
  vm?: VmData;
  /** The files on each side of the comparisons. */
  runs?: { base: string[]; new: string[] };
  comparisons: Comparison[];
}
