import type { RefObject } from "preact";
import { useRef } from "preact/hooks";

const KEY_STEPS: Partial<Record<string, number>> = { ArrowDown: 40, ArrowUp: -40 };
const SHORTEST = 64;

/** A handle under a panel, which sets how tall the panel may grow. */
export function Splitter({ label, panel }: { label: string; panel: RefObject<HTMLElement> }) {
  /** While it is dragged: the panel's height, less the pointer's place. */
  const grip = useRef<number>();
  const height = () => panel.current?.offsetHeight ?? 0;
  const resize = (pixels: number) =>
    panel.current?.style.setProperty("max-height", `${Math.max(pixels, SHORTEST)}px`);
  return (
    <div
      class="splitter"
      role="separator"
      aria-label={label}
      title="Drag to resize"
      tabIndex={0}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        grip.current = height() - event.clientY;
      }}
      onPointerMove={(event) => grip.current !== undefined && resize(grip.current + event.clientY)}
      onLostPointerCapture={() => (grip.current = undefined)}
      onKeyDown={(event) => {
        const step = KEY_STEPS[event.key];
        if (!step) return;
        event.preventDefault();
        resize(height() + step);
      }}
    />
  );
}
