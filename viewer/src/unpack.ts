/* Reads src/command/page/packet.c's base64. Inflated, it is JSON, a zero byte, and planes of bytes. */
import type { Data } from "./data";

/** What stands in the JSON for a column of numbers. */
interface Packed {
  count: number;
  /** Where each plane starts. The first has every number's lowest byte, in zigzag form. */
  planes: number[];
  /** All have been divided by it. */
  factor: number;
  /** Each is its difference from the one before. */
  isSteps: boolean;
}

function expand({ count, planes, factor, isSteps }: Packed, bytes: Uint8Array): Float64Array {
  const values = new Float64Array(count);
  if (planes.length === 0) return values;
  const [lowest, ...higher] = planes;
  for (const start of higher.reverse()) {
    for (let i = 0; i < count; i++) values[i] = values[i] * 256 + bytes[start + i];
  }
  for (let i = 0, last = 0; i < count; i++) {
    const half = values[i] * 128 + (bytes[lowest + i] >> 1);
    values[i] = last + factor * (bytes[lowest + i] & 1 ? -half - 1 : half);
    if (isSteps) last = values[i];
  }
  return values;
}

/** JSON.parse's own reviver would be several times slower. */
function revive(value: object, bytes: Uint8Array): unknown {
  if ("planes" in value) return expand(value as Packed, bytes);
  if (Array.isArray(value) && typeof value[0] !== "object") return value;
  for (const [key, member] of Object.entries(value) as [string, unknown][]) {
    if (member && typeof member === "object") Reflect.set(value, key, revive(member, bytes));
  }
  return value;
}

export async function unpack(base64: string): Promise<Data> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  const json = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))) as object;
  return revive(json, bytes.subarray(end + 1)) as Data;
}
