/* Numbers for people, as src/command/model/numbers.c writes them. */

export interface Unit {
  unit: string;
  decimals?: number;
}

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 6 });

export const count = (value: number) => grouped.format(value);

export const plural = (value: number, noun: string) =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** `units` are a thousand times apart. */
function scale(amount: number, units: string[]): string {
  let value = amount;
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= 999.5; unit++) value /= 1000;
  const decimals = unit === 0 ? 0 : +(Math.abs(value) < 99.95) + +(Math.abs(value) < 9.995);
  return amount === 0 ? "0" : `${value.toFixed(decimals)} ${units[unit]}`;
}

export const time = (nanoseconds: number) => scale(nanoseconds, ["ns", "µs", "ms", "s"]);

/** In full up to a million. */
const shortCount = (value: number) =>
  Math.abs(value) < 1e6 ? count(value) : scale(value, ["", "k", "M", "G", "T", "P", "E"]);

export function amount(value: number, { unit, decimals = 0 }: Unit): string {
  if (unit === "nanoseconds") return time(value);
  if (unit === "bytes") return scale(value, ["B", "kB", "MB", "GB", "TB", "PB", "EB"]);
  return shortCount(Math.round(value) / 10 ** decimals);
}

/** A mean of small counts keeps a decimal. */
export const mean = (value: number, unit: Unit) =>
  unit.unit === "count" && value < 100 && value % 1 !== 0 ? value.toFixed(1) : amount(value, unit);

export function percent(part: number, whole: number): string {
  const share = whole ? (100 * part) / whole : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

export const sum = (values: Iterable<number>) => [...values].reduce((a, b) => a + b, 0);

const TIME_UNITS: Partial<Record<string, number>> = {
  "": 1e9,
  ns: 1,
  us: 1e3,
  µs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 60e9,
  h: 3600e9,
};

/** The nanoseconds in a time as --from takes it, such as "400ms". A comma may be the point. */
export function parseTime(text: string): number | undefined {
  const parts = /^(\d+\.?\d*|\.\d+) *(.s|[smh]?)$/.exec(text.trim().replace(",", "."));
  const unit = parts && TIME_UNITS[parts[2]];
  return unit ? Number(parts[1]) * unit : undefined;
}
