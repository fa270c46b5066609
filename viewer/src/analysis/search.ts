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

/** The cost of the stacks that have a match, and of those in which every match is folded away. */
export function matchedCost(selection: Selection, matches: Matches) {
  const { profile, self, shown } = selection;
  const isMatch = Uint8Array.from(profile.functions, (known) => +matches.has(known));
  const [FOLDED, SHOWN] = [1, 2];
  const found = new Uint8Array(self.length);
  const cost = { total: 0, folded: 0 };
  for (let stack = 1; stack < self.length; stack++) {
    found[stack] = found[profile.parent[stack]];
    if (isMatch[profile.function[stack]]) found[stack] |= shown[stack] === stack ? SHOWN : FOLDED;
    if (found[stack]) cost.total += self[stack];
    if (found[stack] === FOLDED) cost.folded += self[stack];
  }
  return cost;
}
