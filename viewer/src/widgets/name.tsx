/* Functions' names. Both ends tell long ones apart, so they are cut in the middle. */
import type { ComponentChildren } from "preact";
import type { Named } from "../analysis/profile";
import { Swatch } from "./cells";

/** In a table, this many of a long name's last letters stay in view. */
const KEPT_END = 18;
/** On a canvas, the end has this share of the room. */
const END_SHARE = 0.65;
/** With fewer letters, neither end could be read. */
const FEWEST_FOR_TWO_ENDS = 18;

/** Moves a cut that would part the two halves of one character. */
const cutAt = (text: string, index: number) => index + +/[\udc00-\udfff]/.test(text[index] ?? "");

export const shortNameOf = ({ name, shortName }: Named) => shortName || name;

/** What follows a name's last qualifier, such as its class, or the module of a bare address. */
function lastPart(name: string): string {
  const part = /^[^<(].*(?:\.|::|(?=\+0x))([^.:/\d][^.:]*)$/.exec(name);
  return part?.[1] ?? name;
}

/** For a canvas: the name in at most this many letters. */
export function fitName(named: Named, letters: number): string {
  const name = named.name.length > letters ? shortNameOf(named) : named.name;
  if (name.length <= letters) return name;
  if (letters < FEWEST_FOR_TWO_ENDS) {
    const part = lastPart(name);
    return part.length <= letters ? part : `${part.slice(0, cutAt(part, letters - 1))}…`;
  }
  const end = Math.floor(END_SHARE * (letters - 1));
  const start = name.slice(0, cutAt(name, letters - 1 - end));
  return `${start}…${name.slice(cutAt(name, name.length - end))}`;
}

/** The browser cuts the first part to fit, and all of the text is still there to copy. */
export function Cut({ text }: { text: string }) {
  if (text.length <= KEPT_END + 2) return <bdi class="name">{text}</bdi>;
  const at = cutAt(text, text.length - KEPT_END);
  return (
    <bdi class="name cut">
      <span>{text.slice(0, at)}</span>
      <span>{text.slice(at)}</span>
    </bdi>
  );
}

/** What follows a name, in whatever room that leaves. */
export function Place({ text }: { text: string }) {
  return (
    <span class="faint place">
      <bdi>{text}</bdi>
    </span>
  );
}

/** `children` come before it. With `isWhole` it takes as many lines as it needs. */
export function Name(props: { named: Named; isWhole?: boolean; children?: ComponentChildren }) {
  const { named, isWhole, children } = props;
  return (
    <span
      class={`named ${isWhole ? "wrapped" : ""} ${named.isMine ? "mine" : ""}`}
      title={`${named.name}  ${named.place}`}
    >
      {children}
      {named.layer >= 0 && <Swatch layer={named.layer} />}
      {isWhole ? <bdi>{named.name}</bdi> : <Cut text={shortNameOf(named)} />}{" "}
      <Place text={named.place} />
    </span>
  );
}
