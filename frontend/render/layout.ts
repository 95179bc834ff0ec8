// Arranges one to four grids in a given size.
import type { Picture } from "../payload.ts";
import { Grid } from "./grid.ts";

const MAX_CELL_SIZE = 11; // in font sizes

export interface Layout {
  grids: Grid[];
  width: number;
  height: number;
  /** The room round each grid: at its top, its right, its bottom and its left. */
  margins: number[];
  /** The extent of the grids and the legend. */
  contentWidth: number;
  contentHeight: number;
  legendTop: number;
}

/** In font sizes: for a card, or else for titles, axes and wind. */
function chooseMargins({ panels }: Picture): number[] {
  const wind = panels.some((panel) => panel.worlds.at(-1)?.wind.some(Boolean)) ? 1.3 : 0;
  if (panels.some((panel) => panel.card)) return [2.5, 0.95, 2.2 + wind, 0.95];
  if (panels[0].colorIndex !== null) return [1.6, 0.5, wind + 0.3, 0.5];
  const hasCaptions = panels.some((panel) => panel.captions[0]);
  const titles = panels.length > 1 ? (hasCaptions ? 2.7 : 1.6) : 0;
  return [1.25 + titles, panels.length > 1 ? 0.6 : 0.2, wind + 0.15, 1.45];
}

/** The arrangement that gives the largest cells, centred in `width` and `height`. */
export function layOutPicture(
  picture: Picture,
  [width, height]: number[],
  fontSize: number,
  legendHeight: number,
): Layout {
  const { panels } = picture;
  const worlds = panels.map((panel) => panel.worlds[panel.worlds.length - 1]);
  const rowCount = Math.max(...worlds.map((world) => world.height));
  const columnCount = Math.max(...worlds.map((world) => world.width));
  const margins = chooseMargins(picture).map((margin) => margin * fontSize);
  const [above, right, below, left] = margins;
  const [{ across, down, cellSize }] = panels
    .map((_, index) => {
      const [across, down] = [index + 1, Math.ceil(panels.length / (index + 1))];
      const maxHeight = (height - legendHeight) / down - above - below;
      const maxWidth = width / across - left - right;
      const size = Math.min(maxWidth / columnCount, maxHeight / rowCount, MAX_CELL_SIZE * fontSize);
      return { across, down, cellSize: Math.max(size > 13 ? Math.floor(size) : size, 0.5) };
    })
    .sort((a, b) => b.cellSize - a.cellSize || b.across - a.across);
  const strideX = columnCount * cellSize + left + right;
  const strideY = rowCount * cellSize + above + below;
  const contentHeight = down * strideY + legendHeight;
  const top = Math.floor((height - contentHeight) / 2);
  const grids = worlds.map((world, index) => {
    const [row, column] = [Math.floor(index / across), index % across];
    const countInRow = Math.min(across, panels.length - row * across);
    const centerX = width / 2 + (column - (countInRow - 1) / 2) * strideX;
    const x = Math.round(centerX - (world.width * cellSize - left + right) / 2);
    return new Grid(world, x, Math.round(top + row * strideY + above), cellSize);
  });
  const [contentWidth, legendTop] = [across * strideX, top + down * strideY];
  return { grids, width, height, margins, contentWidth, contentHeight, legendTop };
}
