/* Which functions the page lists and marks, by the search and by the command's options. */
import type { KnownFunction, Profile } from "./profile";
import type { Selection } from "./selection";

export interface Matches {
  has: (row: { function: number }) => boolean;
  /** The search is some function's whole name, so no other matches it. */
  isExact: boolean;
}

/** As labels_is_called in src/command/analysis/labels.c. */
const isCalled = ({ name, bareName, place }: KnownFunction, text: string) =>
  text === name || text === bareName || (text.startsWith(name) && text === `${name} (${place})`);

/** It finds text, or a regular expression if the text is one, in a name or a place. */
function finderOf(search: string): (known: KnownFunction) => boolean {
  const lower = search.toLowerCase();
  let expression: RegExp | undefined;
  try {
    expression = new RegExp(search, "i");
  } catch {
    /* Such as "operator[", which is only text. */
  }
  const finds = (text: string) => text.toLowerCase().includes(lower) || !!expression?.test(text);
  return ({ name, place }) => finds(name) || (place !== "" && finds(place));
}

/** With `isListing`, only among the functions that the command's options chose. */
export function matchesOf(profile: Profile, text: string, isListing: boolean): Matches | undefined {
  const search = text.trim();
  if (!search && !isListing) return undefined;
  const isExact = search !== "" && profile.functions.some((known) => isCalled(known, search));
  const finds = isExact ? (known: KnownFunction) => isCalled(known, search) : finderOf(search);
  const isMatch = profile.functions.map(
    (known, id) => id > 0 && (known.isListed || !isListing) && finds(known),
  );
  return { has: (row) => isMatch[row.function], isExact };
}

/* The kinds of match that a stack may have, as bits. */
const FOLDED = 1;
const SHOWN = 2;

/** The cost of the stacks that have a match, and of those in which every match is folded away. */
export function matchedCost(selection: Selection, matches: Matches) {
  const { profile, self, shown } = selection;
  const isMatch = Uint8Array.from(profile.functions, (known) => +matches.has(known));
  const { parent, function: functions } = profile;
  const found = new Uint8Array(self.length);
  let [total, folded] = [0, 0];
  for (let stack = 1; stack < self.length; stack++) {
    let marks = found[parent[stack]];
    if (isMatch[functions[stack]]) marks |= shown[stack] === stack ? SHOWN : FOLDED;
    if (marks === 0) continue;
    found[stack] = marks;
    total += self[stack];
    if (marks === FOLDED) folded += self[stack];
  }
  return { total, folded };
}
