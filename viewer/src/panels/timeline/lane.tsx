import type { ComponentChildren } from "preact";

export interface Scale {
  /** The timeline's length, in ticks. */
  end: number;
  width: number;
}

export const LANE_HEIGHT = 17;

/** A row of the timeline. */
export function Lane(props: {
  label: ComponentChildren;
  look?: string;
  children: ComponentChildren;
}) {
  return (
    <div class={`lane ${props.look ?? ""}`}>
      <div class="label">{props.label}</div>
      <div class="plot">{props.children}</div>
    </div>
  );
}
