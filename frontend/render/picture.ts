// The whole picture: one to four grids, their captions, and the legend.
import type { Picture } from "../payload.ts";
import { CellPainter } from "./cells.ts";
import { createColorMap } from "./colors.ts";
import type { Frame } from "./frame.ts";
import { Grid } from "./grid.ts";
import { drawLegend, layOutLegend } from "./legend.ts";
import { drawAgent, drawHighlights } from "./overlays.ts";
import type { Renderer } from "./renderer.ts";

const MAX_CELL_SIZE = 13; // in font sizes

export interface Layout {
  grids: Grid[];
  width: number;
  height: number;
  /** The extent of the grids and the legend. */
  contentWidth: number;
  contentHeight: number;
  legendTop: number;
}

/** The arrangement that gives the largest cells, centred in the given size. */
export function layOutPicture(renderer: Renderer, picture: Picture, width: number, height: number) {
  const { panels } = picture;
  const { fontSize } = renderer.theme;
  const worlds = panels.map((panel) => panel.worlds[panel.worlds.length - 1]);
  const rowCount = Math.max(...worlds.map((world) => world.height));
  const columnCount = Math.max(...worlds.map((world) => world.width));
  const hasCaptions = panels.some((panel) => panel.captions[0]);
  const captionHeight = panels.length > 1 ? fontSize * (hasCaptions ? 2.8 : 1.7) : 0;
  const windHeight = worlds.some((world) => world.wind.some(Boolean)) ? 1.4 * fontSize : 0;
  const legendHeight = layOutLegend(renderer, picture, width).height;
  const [{ across, down, cellSize }] = panels
    .map((_, index) => {
      const [across, down] = [index + 1, Math.ceil(panels.length / (index + 1))];
      const maxHeight = (height - legendHeight) / down - captionHeight - windHeight;
      const maxWidth = (width - (across - 1) * fontSize) / across;
      const size = Math.min(maxWidth / columnCount, maxHeight / rowCount, MAX_CELL_SIZE * fontSize);
      return { across, down, cellSize: Math.max(size > 13 ? Math.floor(size) : size, 0.5) };
    })
    .sort((a, b) => b.cellSize - a.cellSize);
  const strideX = columnCount * cellSize + fontSize;
  const strideY = rowCount * cellSize + captionHeight + windHeight;
  const contentHeight = down * strideY + legendHeight;
  const top = Math.floor((height - contentHeight) / 2);
  const grids = worlds.map((world, index) => {
    const [row, column] = [Math.floor(index / across), index % across];
    const countInRow = Math.min(across, panels.length - row * across);
    const centerX = width / 2 + (column - (countInRow - 1) / 2) * strideX;
    const x = Math.round(centerX - (world.width * cellSize) / 2);
    return new Grid(world, x, Math.round(top + row * strideY + captionHeight), cellSize);
  });
  const [contentWidth, legendTop] = [across * strideX - fontSize, top + down * strideY];
  return { grids, width, height, contentWidth, contentHeight, legendTop };
}

export function drawPicture(
  renderer: Renderer,
  layout: Layout,
  picture: Picture,
  frames: Frame[],
  outlineFirstGrid?: () => void,
) {
  const { theme } = renderer;
  const colorMap = createColorMap(picture.scale, theme);
  renderer.fillRectangle([0, 0], layout.width, layout.height, theme.background);
  for (const [index, grid] of layout.grids.entries()) {
    const frame = frames[index];
    const { highlights, trails } = frame.panel;
    new CellPainter(renderer, grid, frame, picture.scale, colorMap).drawFrame(
      index ? undefined : outlineFirstGrid,
    );
    if (highlights) drawHighlights(renderer, grid, highlights[frame.index]);
    if (trails) drawAgent(renderer, grid, trails[frame.index], trails[frame.index].length - 1);
    if (frames.length > 1) drawCaptions(renderer, grid, frame);
  }
  const legend = layOutLegend(renderer, picture, layout.width);
  drawLegend(renderer, legend, layout.legendTop, layout.width);
}

function drawCaptions(renderer: Renderer, grid: Grid, { panel, index }: Frame): void {
  const { fontSize, textColor } = renderer.theme;
  const lines = [panel.title, panel.captions[index]].filter(Boolean);
  const width = grid.world.width * grid.cellSize;
  for (const [i, line] of lines.entries()) {
    const center = [grid.x + width / 2, grid.y - fontSize * (0.75 + 1.1 * (lines.length - 1 - i))];
    const style = { maxWidth: width + fontSize / 2, weight: i ? 400 : 600 };
    renderer.drawText(line, center, fontSize * (i ? 0.95 : 1.15), textColor, style);
  }
}
