import type { ComponentChildren } from "preact";

const DISTANCE = 14;

export type Pointer = Pick<MouseEvent, "clientX" | "clientY" | "offsetX" | "offsetY">;

/** Firefox forgets an event's offsets once it has been handled. */
export const pointerOf = ({ clientX, clientY, offsetX, offsetY }: MouseEvent): Pointer => ({
  clientX,
  clientY,
  offsetX,
  offsetY,
});

/** It keeps to the side of the pointer that has more room. */
export function Tip({ pointer, children }: { pointer: Pointer; children: ComponentChildren }) {
  const { clientX: x, clientY: y } = pointer;
  const style = {
    ...(x < innerWidth / 2 ? { left: x + DISTANCE } : { right: innerWidth - x + DISTANCE }),
    ...(y < innerHeight * 0.7 ? { top: y + DISTANCE } : { bottom: innerHeight - y + DISTANCE }),
  };
  return (
    <div class="tip" role="tooltip" style={style}>
      {children}
    </div>
  );
}
