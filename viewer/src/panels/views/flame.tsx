import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { follow, type TreeNode } from "../../analysis/tree";
import { usePage } from "../../page";
import { selecting } from "../../state";
import { expectSecondClick } from "../../widgets/double_click";
import { blank, useSize } from "../../widgets/size";
import { pointerOf, type Pointer } from "../../widgets/tip";
import type { Cursor } from "./cursor";
import { draw, layOut, ROW_HEIGHT, type Box } from "./flame_drawing";
import { FlameTip } from "./flame_tip";

/** Rows are laid out this many at a time, as they scroll near. */
const ROW_BATCH = 64;
/** Where the graph opens scrolled to the user's code, these still show what calls it. */
const ROWS_ABOVE_START = 2;

/** Where an arrow key leads, among the frames that are drawn. */
function step(rows: Box[][], from: TreeNode, key: string): TreeNode | undefined {
  const row = rows.at(from.depth) ?? [];
  const index = row.findIndex(({ node }) => node === from);
  if (key === "ArrowUp") return from.parent;
  if (key === "ArrowDown")
    return rows.at(from.depth + 1)?.find(({ node }) => node.parent === from)?.node;
  if (key === "ArrowRight") return row.at(index + 1)?.node;
  return key === "ArrowLeft" && index > 0 ? row[index - 1].node : undefined;
}

function reveal(element: HTMLElement | null, node: TreeNode, rowsBelow: number) {
  if (!element) return;
  const top = node.depth * ROW_HEIGHT;
  const least = top + (rowsBelow + 1) * ROW_HEIGHT - element.clientHeight;
  element.scrollTop = Math.min(Math.max(element.scrollTop, least), top);
}

export function Flame({ root, cursor }: { root: TreeNode; cursor: Cursor }) {
  const page = usePage();
  const { state, update } = page;
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const [pointer, setPointer] = useState<Pointer>();
  const zoomed = useMemo(() => follow(root, state.zoom), [root, state.zoom]);
  const deepest = Math.max(
    (scrollTop + size.height) / ROW_HEIGHT,
    zoomed.depth,
    cursor.node?.depth ?? 0,
    cursor.start?.depth ?? 0,
  );
  const batches = Math.ceil(deepest / ROW_BATCH) + 1;
  const rows = useMemo(
    () => layOut(zoomed, size.width, batches * ROW_BATCH),
    [zoomed, size.width, batches],
  );
  /* A zoom can leave the cursor's frame out, and so can its being too narrow. */
  const current = rows.at(cursor.node?.depth ?? 0)?.find(({ node }) => node === cursor.node)?.node;

  useLayoutEffect(() => {
    const context = blank(canvas.current, size);
    if (context)
      draw(context, { page, rows, zoomed, cursor: current, scrollTop, height: size.height });
  }, [page, rows, current, scrollTop, size]);
  useLayoutEffect(() => {
    const { start } = cursor;
    const element = scroller.current;
    if (zoomed !== root || !start || !element) return reveal(element, zoomed, 3);
    const isLow = start.depth * ROW_HEIGHT > element.clientHeight / 3;
    element.scrollTop = isLow ? (start.depth - ROWS_ABOVE_START) * ROW_HEIGHT : 0;
  }, [zoomed, size.width > 0]);

  useLayoutEffect(() => {
    if (current) reveal(scroller.current, current, 1);
  }, [current, size.height]);

  const nodeAt = ({ offsetX, offsetY }: Pointer) =>
    rows
      .at(Math.floor(Math.max(offsetY + scrollTop, 0) / ROW_HEIGHT))
      ?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.node;
  const select = (node: TreeNode, isPassing: boolean) =>
    cursor.moveTo(node, isPassing, node.depth < zoomed.depth ? { zoom: node.path() } : {});
  const onClick = (event: MouseEvent) => {
    const node = nodeAt(event);
    const hasStepped = node ? select(node, false) : update(selecting(0));
    expectSecondClick(() => update({ zoom: node?.path() ?? [] }, hasStepped));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && cursor.node) update({ zoom: cursor.node.path() });
    if (!event.key.startsWith("Arrow") || event.altKey) return;
    event.preventDefault();
    select(step(rows, current ?? zoomed, event.key) ?? current ?? zoomed, true);
  };
  /* The graph can change under a pointer that has not moved. */
  const hovered = pointer && nodeAt(pointer);

  return (
    <div
      ref={scroller}
      class="flame"
      role="application"
      aria-label="Flame graph"
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
    >
      <div style={{ height: Math.max((rows.length + 1) * ROW_HEIGHT, size.height) }}>
        <canvas
          ref={canvas}
          style={{ ...size, cursor: hovered && "pointer" }}
          onClick={onClick}
          onMouseMove={(event) => setPointer(pointerOf(event))}
          onMouseDown={() => setPointer(undefined)}
          onMouseLeave={() => setPointer(undefined)}
        />
      </div>
      {hovered && <FlameTip node={hovered} pointer={pointer} />}
    </div>
  );
}
