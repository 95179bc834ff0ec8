// An agent's episode as a line over the cells, on the tracks of its recent episodes.
import type { Walk } from "../payload.ts";
import type { Grid } from "./grid.ts";
import type { Renderer } from "./renderer.ts";

export function drawWalk(renderer: Renderer, grid: Grid, walk: Walk, index: number, color: string) {
  const { context, theme } = renderer;
  const size = grid.cellSize;
  const drawLine = (states: number[], stroke: string, width: number) =>
    renderer.strokeLine(
      states.map((state) => grid.getPoint(state)),
      { color: stroke, width: Math.max(size * width, 1.5) },
    );
  for (const [from, to, share] of walk.tracks) {
    context.globalAlpha = 0.1 + 0.3 * share;
    drawLine([from, to], theme.colors.muted, 0.17);
  }
  context.globalAlpha = 1;

  const cells = walk.cells.slice(0, walk.lengths[index]);
  const falls = walk.falls.filter((at) => at < cells.length);
  // The line breaks after each fall, and the pieces before the latest are faint.
  const starts = [0, ...falls.map((at) => at + 1).filter((at) => at < cells.length)];
  for (const [i, start] of starts.entries()) {
    context.globalAlpha = i === starts.length - 1 ? 1 : 0.45;
    drawLine(cells.slice(start, starts[i + 1]), color, 0.08);
  }
  context.globalAlpha = 1;
  const radius = Math.max(size * 0.21, 4);
  const border = { color: theme.colors.background, width: radius / 5 };
  renderer.fillCircle(grid.getPoint(cells[cells.length - 1]), radius, color, border);
  for (const at of falls) {
    const center = grid.getPoint(cells[at]);
    renderer.fillCircle(center, 1.3 * radius, theme.colors.error, border);
    for (const slope of [-1, 1]) {
      const ends = [-0.1, 0.1].map((reach) => grid.getPoint(cells[at], reach, slope * reach));
      renderer.strokeLine(ends, { color: theme.colors.background, width: radius / 3.5 });
    }
  }
}
