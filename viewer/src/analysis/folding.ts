/* Which frames are shown. Both give, by stack: itself, the one that it folds into, or zero. */
import { Showing } from "../data";
import type { Profile } from "./profile";

export function fold({ parent, data }: Profile, withVm: boolean): Uint32Array {
  const { showing } = data.stacks;
  const last: number = withVm ? Showing.WithVm : Showing.Always;
  const shown = new Uint32Array(parent.length);
  for (let stack = 1; stack < parent.length; stack++) {
    shown[stack] = showing[stack] <= last ? stack : shown[parent[stack]];
  }
  return shown;
}

/**
 * Of the frames in `shown`, it keeps the user's, those that they call, and the outermost. So the
 * user's functions have the same self and total costs as before.
 */
export function foldOthers(profile: Profile, shown: Uint32Array): Uint32Array {
  const { parent, function: functions } = profile;
  const { isMine } = profile.data.functions;
  const kept = new Uint32Array(shown.length);
  for (let stack = 1; stack < shown.length; stack++) {
    const caller = shown[parent[stack]];
    const isNear = !caller || isMine[functions[stack]] || isMine[functions[caller]];
    kept[stack] = shown[stack] === stack && isNear ? stack : kept[parent[stack]];
  }
  return kept;
}
