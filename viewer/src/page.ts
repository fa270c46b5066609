/* What every panel is given. */
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Profile } from "./analysis/profile";
import type { Matches } from "./analysis/search";
import type { Selection } from "./analysis/selection";
import type { Comparison } from "./data";
import type { State, Update } from "./state";

export interface Page {
  profile: Profile;
  selection: Selection;
  /** Only while the changes are in view. */
  comparison?: Comparison;
  /** Absent while every function is listed. */
  matches?: Matches;
  isDark: boolean;
  state: State;
  update: Update;
}

export const PageContext = createContext<Page | undefined>(undefined);

export const usePage = () => useContext(PageContext) as Page;
