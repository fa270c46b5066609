/* Where a flame graph's frames go, and how they look. The root is at the top. */
import type { TreeNode } from "../../analysis/tree";
import type { Page } from "../../page";
import { colorOfChange } from "../../widgets/change";
import { fitName } from "../../widgets/name";

export const ROW_HEIGHT = 20;
const STRIP_HEIGHT = 5;
const PADDING = 4;
/** In pixels. Narrower frames are drawn together, as one faint box. */
const NARROWEST = 1.5;
const NARROWEST_NAMED = 28;
const FONT = '12px ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace';

export interface Box {
  node: TreeNode;
  x: number;
  width: number;
  /** Where its children that are too narrow to have boxes start and end. */
  rest?: [number, number];
}

/** Boxes by depth, for at most `rowCount` rows. `zoomed` and those above it have the full width. */
export function layOut(zoomed: TreeNode, width: number, rowCount: number): Box[][] {
  const rows: Box[][] = [];
  for (let node: TreeNode | undefined = zoomed; node; node = node.parent) {
    rows.push([{ node, x: 0, width }]);
  }
  rows.reverse();
  const scale = width / zoomed.total;
  while (rows.length < rowCount) {
    const row: Box[] = [];
    for (const box of rows[rows.length - 1]) {
      let x = box.x;
      for (const node of box.node.children()) {
        const own = node.total * scale;
        if (own < NARROWEST) {
          box.rest = [x, box.x + box.node.below * scale];
          break;
        }
        row.push({ node, x, width: own });
        x += own;
      }
    }
    if (row.length === 0) break;
    rows.push(row);
  }
  return rows;
}

export interface Drawing {
  page: Page;
  rows: Box[][];
  zoomed: TreeNode;
  cursor?: TreeNode;
  scrollTop: number;
  height: number;
}

const themeOf = (isDark: boolean) =>
  isDark
    ? { ink: "#e4e7ec", plain: "#39404c", faint: "#a3abb8" }
    : { ink: "#14171c", plain: "#e2e5ea", faint: "#565e6b" };

type Theme = ReturnType<typeof themeOf>;

/** Under a frame, where it has no child: which layers its own cost is in, unless all is in its own. */
function drawSelf(context: CanvasRenderingContext2D, page: Page, box: Box, y: number) {
  const { selfLayers, total, layer: own } = box.node;
  if (!selfLayers?.some((value, layer) => value > 0 && layer !== own)) return;
  let end = box.x + box.width - 1;
  for (let layer = selfLayers.length - 1; layer >= 0; layer--) {
    const width = (selfLayers[layer] / total) * (box.width - 1);
    context.fillStyle = page.profile.data.layers[layer].color;
    context.fillRect((end -= width), y + ROW_HEIGHT, width, STRIP_HEIGHT);
  }
}

function drawName(context: CanvasRenderingContext2D, box: Box, y: number, letterWidth: number) {
  const room = box.width - 2 * PADDING;
  const { place } = box.node;
  const letters = Math.floor(room / letterWidth);
  context.font = box.node.isMine ? `bold ${FONT}` : FONT;
  const text = fitName(box.node, letters);
  /* Wide letters are squeezed rather than spilled. */
  context.fillText(text, box.x + PADDING, y + ROW_HEIGHT / 2, room);
  if (text.length + place.length + 2 <= letters && !text.startsWith(place)) {
    const start = context.measureText(text).width + 2 * letterWidth;
    context.font = FONT;
    context.globalAlpha *= 0.65;
    context.fillText(place, box.x + PADDING + start, y + ROW_HEIGHT / 2, room - start);
  }
}

function drawBox(
  context: CanvasRenderingContext2D,
  drawing: Drawing,
  box: Box,
  theme: Theme,
  letterWidth: number,
) {
  const { page, zoomed, cursor } = drawing;
  const { node, x, width, rest } = box;
  const y = node.depth * ROW_HEIGHT - drawing.scrollTop;
  const isMissed = page.matches !== undefined && !page.matches.has(node);
  const isPlain = isMissed || (!node.parent && !node.change);
  context.globalAlpha = 1;
  if (rest) {
    context.fillStyle = theme.plain;
    context.fillRect(rest[0], y + ROW_HEIGHT, Math.max(rest[1] - rest[0] - 1, 0.5), ROW_HEIGHT - 1);
  }
  if (!isMissed && node.depth >= zoomed.depth) drawSelf(context, page, box, y);
  context.globalAlpha = node.depth < zoomed.depth ? 0.4 : 1;
  if (isPlain) context.fillStyle = theme.plain;
  else if (node.change) context.fillStyle = colorOfChange(node.change);
  else context.fillStyle = page.profile.data.layers[node.layer].color;
  context.fillRect(x, y, Math.max(width - 1, 1), ROW_HEIGHT - 1);
  context.globalAlpha = 1;
  if (node === cursor || (node.function && node.function === page.state.function)) {
    context.strokeStyle = theme.ink;
    context.lineWidth = node === cursor ? 2 : 1;
    const inset = context.lineWidth / 2;
    context.strokeRect(
      x + inset,
      y + inset,
      Math.max(width - 1 - 2 * inset, 0),
      ROW_HEIGHT - 1 - 2 * inset,
    );
  }
  if (width >= NARROWEST_NAMED) {
    context.fillStyle = isPlain ? theme.faint : node.depth < zoomed.depth ? theme.ink : "#000";
    drawName(context, box, y, letterWidth);
  }
}

export function draw(context: CanvasRenderingContext2D, drawing: Drawing) {
  context.font = FONT;
  context.textBaseline = "middle";
  const letterWidth = context.measureText("m").width;
  const theme = themeOf(drawing.page.isDark);
  const first = Math.max(Math.floor(drawing.scrollTop / ROW_HEIGHT) - 1, 0);
  const end = Math.ceil((drawing.scrollTop + drawing.height) / ROW_HEIGHT);
  for (const row of drawing.rows.slice(first, end)) {
    for (const box of row) drawBox(context, drawing, box, theme, letterWidth);
  }
}
