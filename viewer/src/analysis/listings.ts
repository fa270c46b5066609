/* One function's source, bytecode and machine code, with their costs. */
import type { Code, Data } from "../data";
import { plural, sum } from "../numbers";
import { obtain } from "./profile";
import type { Cost, Selection } from "./selection";

export interface ListingRow extends Partial<Cost> {
  /** A line's number, an offset or an address. A remark has none. */
  position?: string;
  text: string;
  /** The line that it is, or that it comes from, if that is in the function's own file. */
  line: number;
  /** Likewise for the function's own bytecode: an offset, plus one. */
  bytecode?: number;
}

/** Around a line with a cost, where the function's bounds are unknown, and up to a blank line. */
const CONTEXT_LINES = 2;
/** Wider opcodes are rare, and would push all operands far out. */
const WIDEST_ALIGNED = 16;
/** A file's id and a line's number as one key. Fewer than 2^21 strings keep it exact. */
const LINES_A_FILE = 2 ** 32;

const sources = new WeakMap<Data, Map<number, Map<number, string>>>();

function linesOf(data: Data, file: number): Map<number, string> | undefined {
  let files = sources.get(data);
  if (!files) {
    sources.set(data, (files = new Map<number, Map<number, string>>()));
    for (const [i, text] of data.source.text.entries()) {
      const lines = obtain(files, data.source.file[i], () => new Map<number, string>());
      lines.set(data.source.line[i], text);
    }
  }
  return files.get(file);
}

export const placeOfLine = (data: Data, file: number, line: number) =>
  `${data.files[file] ?? "line"}:${line}`;

export const textOfLine = (data: Data, file: number, line: number) =>
  linesOf(data, file)?.get(line)?.trim() ?? "";

/** Such as "app.lua:9  return x". */
export function describeLine(data: Data, file: number, line: number, inlined = 0): string {
  const within = inlined ? ` in ${data.functions.name[inlined]}` : "";
  return `${placeOfLine(data, file, line)}${within}  ${textOfLine(data, file, line)}`;
}

const instructionIndexes = new WeakMap<Data, Map<number, Map<number, number>>>();

/** A function's rows of `instructions`. Like a location's, the keys are offsets plus one. */
function instructionsOf(data: Data, id: number): Map<number, number> {
  let functions = instructionIndexes.get(data);
  if (!functions) {
    instructionIndexes.set(data, (functions = new Map<number, Map<number, number>>()));
    for (const [i, owner] of data.instructions.function.entries()) {
      const own = obtain(functions, owner, () => new Map<number, number>());
      own.set(data.instructions.offset[i] + 1, i);
    }
  }
  return functions.get(id) ?? new Map<number, number>();
}

/** Such as "; bytecode 12  iadd". */
function describeBytecode(data: Data, id: number, bytecode: number): string {
  const { opcode, operands } = data.instructions;
  const i = instructionsOf(data, id).get(bytecode);
  const text = i === undefined ? "" : `${opcode[i]} ${operands[i]}`;
  return `; bytecode ${bytecode - 1}  ${text}`.trimEnd();
}

/** By a key of each location in the function. Zero is for those that have none. */
function costsWithin(selection: Selection, id: number, keyOf: (location: number) => number) {
  const { profile, graph } = selection;
  const { stacks, locations } = profile.data;
  const costs = selection.tally(
    (stack) => (profile.function[stack] === id ? keyOf(stacks.location[stack]) : undefined),
    id,
  );
  if (graph) {
    for (const cost of costs.values()) cost.total = cost.self;
    graph.site.forEach((site, i) => {
      if (locations.function[site] !== id) return;
      const cost = obtain(costs, keyOf(site), () => ({ self: 0, total: 0 }));
      /* Recursion may count a call again. */
      cost.total = Math.min(cost.total + graph.value[i], graph.total[id]);
    });
  }
  return costs;
}

const ascending = (values: Iterable<number>) => [...new Set(values)].sort((a, b) => a - b);

function rowsOfFile(data: Data, id: number, file: number, costs: Map<number, Cost>): ListingRow[] {
  const texts = linesOf(data, file);
  const sampled = ascending(costs.keys());
  const isOwn = file === data.functions.file[id];
  const start = isOwn ? data.functions.line[id] : 0;
  const first = start && start <= sampled[0] ? start : sampled[0] - CONTEXT_LINES;
  const lastSampled = sampled.at(-1) ?? 0;
  let guessed = lastSampled;
  while (guessed < lastSampled + CONTEXT_LINES && texts?.get(guessed + 1)) guessed++;
  const last = (isOwn && data.functions.lastLine[id]) || guessed;
  const held = [...(texts?.keys() ?? [])].filter((line) => line >= first && line <= last);
  const rows: ListingRow[] = isOwn && texts ? [] : [remark(nameOfFile(data, file, !texts))];
  ascending([...held, ...sampled]).forEach((line, i, all) => {
    if (texts && i > 0 && line > all[i - 1] + 1) rows.push(remark("…"));
    const text = texts?.get(line) ?? "";
    rows.push({ ...costs.get(line), position: String(line), text, line: isOwn ? line : 0 });
  });
  return rows;
}

const remark = (text: string, line = 0): ListingRow => ({ text, line });

const nameOfFile = (data: Data, file: number, isMissing: boolean) =>
  `${data.files[file] ?? "An unknown file"}${isMissing ? " (its text is not in the profile)" : ""}`;

function unplaced(costs: Map<number, Cost>, text: string): ListingRow[] {
  return costs.has(0) ? [{ ...costs.get(0), ...remark(text) }] : [];
}

export function sourceListing(selection: Selection, id: number): ListingRow[] {
  const { data } = selection.profile;
  const { file, line } = data.locations;
  const costs = costsWithin(selection, id, (at) => line[at] && file[at] * LINES_A_FILE + line[at]);
  const files = new Map<number, Map<number, Cost>>();
  for (const [key, cost] of costs) {
    if (key === 0) continue;
    const lines = obtain(files, Math.floor(key / LINES_A_FILE), () => new Map<number, Cost>());
    lines.set(key % LINES_A_FILE, cost);
  }
  const isOwn = (each: number) => +(each === data.functions.file[id]);
  const rows = [...files]
    .sort(([a], [b]) => isOwn(b) - isOwn(a))
    .flatMap(([each, lines]) => rowsOfFile(data, id, each, lines));
  return rows.length > 0 ? [...rows, ...unplaced(costs, "(no line)")] : [];
}

function widthOf(opcodes: string[]): number {
  return opcodes.reduce((most, { length }) => Math.min(Math.max(most, length), WIDEST_ALIGNED), 0);
}

export function bytecodeListing(selection: Selection, id: number): ListingRow[] {
  const { data } = selection.profile;
  const { line, opcode, operands } = data.instructions;
  const costs = costsWithin(selection, id, (at) => data.locations.bytecode[at]);
  const known = instructionsOf(data, id);
  const width = widthOf([...known.values()].map((i) => opcode[i]));
  const rows: ListingRow[] = [];
  for (const key of ascending([...known.keys(), ...costs.keys()]).filter(Boolean)) {
    const i = known.get(key);
    const from = i === undefined ? 0 : line[i];
    if (from && from !== rows.at(-1)?.line) {
      rows.push(remark(describeLine(data, data.functions.file[id], from), from));
    }
    const text = i === undefined ? "" : `${opcode[i].padEnd(width)} ${operands[i]}`;
    rows.push({ ...costs.get(key), position: String(key - 1), text, line: from, bytecode: key });
  }
  return rows.length > 0 ? [...rows, ...unplaced(costs, "(no offset)")] : [];
}

function rowsOfCode(data: Data, id: number, code: Code, costs: Map<number, number>): ListingRow[] {
  const owner = code.function === id ? "" : `in ${data.functions.name[code.function]}, `;
  const rows = [remark(owner + code.description)];
  const sampled = ascending(costs.keys()).reverse();
  const width = widthOf(code.opcode);
  let offset = 0;
  let origin = "";
  code.size.forEach((size, i) => {
    const line = code.file[i] === data.functions.file[id] ? code.line[i] : 0;
    const from = code.line[i]
      ? describeLine(data, code.file[i], code.line[i], code.inlined[i])
      : "";
    if (from && from !== origin) rows.push(remark(from, line));
    origin = from;
    const compiled = code.inlined[i] || code.function;
    const bytecode = compiled === id ? code.bytecode[i] : 0;
    const hasMoved =
      code.bytecode[i] !== code.bytecode[i - 1] || code.inlined[i] !== code.inlined[i - 1];
    if (code.bytecode[i] && hasMoved) {
      rows.push(remark(describeBytecode(data, compiled, code.bytecode[i]), line));
    }
    const position = (BigInt(code.address) + BigInt(offset)).toString(16);
    offset += size;
    let self = 0;
    while ((sampled.at(-1) ?? Infinity) < offset) self += costs.get(sampled.pop() ?? 0) ?? 0;
    const target = code.target[i] && ` ; ${code.target[i]}`;
    const text = `${code.opcode[i].padEnd(width)} ${code.operands[i]}${target}`;
    const gap = `(${plural(size, "byte")} not in the profile)`;
    rows.push(code.opcode[i] ? { self, position, text, line, bytecode } : { self, ...remark(gap) });
  });
  return rows;
}

/** Each piece of code that the function was sampled in, the dearest first. */
export function machineListing(selection: Selection, id: number): ListingRow[] {
  const { data } = selection.profile;
  const costs = new Map<Code, Map<number, number>>();
  data.hits.stack.forEach((stack, i) => {
    const code = data.hits.function[i] === id && data.codes[data.hits.code[i]];
    if (!code || selection.self[stack] === 0) return;
    const offsets = obtain(costs, code, () => new Map<number, number>());
    const offset = data.hits.offset[i];
    offsets.set(offset, (offsets.get(offset) ?? 0) + selection.self[stack]);
  });
  return [...costs]
    .sort(([, a], [, b]) => sum(b.values()) - sum(a.values()))
    .flatMap(([code, offsets]) => rowsOfCode(data, id, code, offsets));
}
