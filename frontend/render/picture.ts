// The whole picture: one to four grids, their captions, and the legend.
import type { PanelCard, Picture } from "../payload.ts";
import { drawAnnotations } from "./annotations.ts";
import { CellPainter } from "./cells.ts";
import type { Frame } from "./frame.ts";
import { type Grid, MIN_SHAPE_CELL_SIZE } from "./grid.ts";
import { drawSurfaces } from "./ice.ts";
import { type Layout, layOutPicture } from "./layout.ts";
import { drawLegend, measureLegendHeight } from "./legend.ts";
import { drawAgent, drawAims, drawAxes, drawHighlights, drawMarks, drawRoute } from "./overlays.ts";
import type { Renderer } from "./renderer.ts";
import { createColorMap, getMethodColor, getRouteColorName } from "./theme.ts";
import { drawWalk } from "./walk.ts";
import { drawWalls } from "./walls.ts";

export function fitPicture(renderer: Renderer, picture: Picture, width: number, height: number) {
  const legendHeight = measureLegendHeight(renderer, picture, width);
  return layOutPicture(picture, [width, height], renderer.theme.fontSize, legendHeight);
}

export function drawPicture(
  renderer: Renderer,
  layout: Layout,
  picture: Picture,
  frames: Frame[],
  annotateGrid?: (index: number) => void,
): void {
  const { theme } = renderer;
  const colorMap = createColorMap(picture.scale, theme);
  renderer.fillRectangle([0, 0], layout.width, layout.height, theme.colors.background);
  for (const [index, grid] of layout.grids.entries()) {
    const frame = frames[index];
    const { highlights, trails, card, annotations, walk, colorIndex } = frame.panel;
    if (card) drawCard(renderer, grid, layout.margins, frame, card);
    else if (colorIndex !== null) drawMethodName(renderer, grid, frame);
    else if (frames.length > 1) drawCaptions(renderer, grid, frame);
    drawAxes(renderer, grid, !card && colorIndex === null);
    new CellPainter(renderer, grid, frame, picture.scale, colorMap).drawCells();
    drawSurfaces(renderer, grid, frame.tiles);
    drawMarks(renderer, grid, frame);
    // An outline in ink would look like one more thin wall.
    const routeColor = card
      ? theme.colors[getRouteColorName(card.colorIndex)]
      : getMethodColor(theme, colorIndex, frame.walls.some(Boolean) ? "muted" : "ink");
    if (walk) drawWalk(renderer, grid, walk, frame.index, routeColor);
    drawRoute(renderer, grid, frame.route, routeColor);
    drawWalls(renderer, grid, frame.walls);
    if (card) drawAims(renderer, grid, frame, routeColor);
    annotateGrid?.(index);
    if (highlights) drawHighlights(renderer, grid, highlights[frame.index]);
    if (annotations) drawAnnotations(renderer, grid, frame, annotations);
    const trail = trails?.[frame.index];
    if (trail) drawAgent(renderer, grid, trail, trail.length - 1, isCenterFree(grid, frame, trail));
  }
  drawLegend(renderer, picture, frames, layout.legendTop, layout.width);
}

/** Whether an agent in the middle of its cells would cover no number. */
export function isCenterFree(grid: Grid, { q, values, tiles }: Frame, path: number[]): boolean {
  const hasNoText = (state: number) =>
    tiles[state]?.reward === null && (q !== null || Number.isNaN(values[state]));
  return grid.cellSize < MIN_SHAPE_CELL_SIZE || path.every(hasNoText);
}

function drawCaptions(renderer: Renderer, grid: Grid, { panel, index }: Frame): void {
  const { fontSize, colors } = renderer.theme;
  const caption = [panel.captions[index], panel.notes[index]].filter(Boolean).join(" · ");
  const lines = [panel.title, caption].filter(Boolean);
  const width = grid.world.width * grid.cellSize;
  for (const [i, line] of lines.entries()) {
    const center = [grid.x + width / 2, grid.y - fontSize * (1.85 + 1.15 * (lines.length - 1 - i))];
    const style = { maxWidth: width + fontSize, weight: i ? 400 : 700 };
    renderer.drawText(
      line,
      center,
      fontSize * (i ? 0.875 : 1),
      i ? colors.muted : colors.ink,
      style,
    );
  }
}

/** In the method's colour, with the frame's note at the right. */
function drawMethodName(renderer: Renderer, grid: Grid, { panel, index }: Frame): void {
  const { theme } = renderer;
  const { fontSize } = theme;
  const [width, y] = [grid.world.width * grid.cellSize, grid.y - 0.75 * fontSize];
  const note = panel.notes[index];
  const noteWidth = note ? renderer.measureText(note, 400) * 0.875 * fontSize + fontSize / 2 : 0;
  const color = getMethodColor(theme, panel.colorIndex, "ink");
  const style = { align: "left", weight: 700, maxWidth: width - noteWidth } as const;
  renderer.drawText(panel.title, [grid.x + 2, y], fontSize, color, style);
  renderer.drawText(note, [grid.x + width - 2, y], 0.875 * fontSize, theme.colors.muted, {
    align: "right",
    weight: 400,
  });
}

function drawCard(
  renderer: Renderer,
  grid: Grid,
  margins: number[],
  frame: Frame,
  card: PanelCard,
) {
  const { fontSize, colors } = renderer.theme;
  const [above, , below] = margins;
  const [width, height] = [grid.world.width * grid.cellSize, grid.world.height * grid.cellSize];
  const color = colors[getRouteColorName(card.colorIndex)];
  const border = card.isSelected ? { color, width: 2 } : { color: colors.line, width: 1 };
  const center = [grid.x + width / 2, grid.y + (height + below - above) / 2];
  const size = [width + 1.2 * fontSize, height + above + below - 0.5 * fontSize];
  renderer.drawBox(center, size, 0.6 * fontSize, "", border);

  const { title, captions } = frame.panel;
  const [left, top] = [grid.x + 2, grid.y - 1.1 * fontSize];
  const titleWidth = renderer.measureText(title, 700) * fontSize;
  const drawNote = (text: string, point: number[], align: CanvasTextAlign, maxWidth: number) =>
    renderer.drawText(text, point, 0.875 * fontSize, colors.muted, {
      align,
      maxWidth,
      weight: 400,
    });
  renderer.drawText(title, [left, top], fontSize, color, { align: "left", weight: 700 });
  drawNote(card.subtitle, [grid.x + width - 2, top], "right", width - titleWidth - 10);
  drawNote(captions[frame.index], [left, grid.y + height + below - 1.25 * fontSize], "left", width);
}
