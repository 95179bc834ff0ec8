// A small picture of a world's tiles and of one route.
import type { Route, World } from "../payload.ts";
import { listTiles } from "./frame.ts";
import { Grid } from "./grid.ts";
import { drawRoute } from "./overlays.ts";
import { createCanvas, Renderer } from "./renderer.ts";
import { CELL, getTileShade, type Theme } from "./theme.ts";

const [WIDTH, HEIGHT, PIXEL_RATIO] = [104, 74, 4];

export function drawThumbnail(world: World, route: Route | null, theme: Theme): HTMLCanvasElement {
  const size = Math.min(WIDTH / world.width, HEIGHT / world.height, 20);
  const context = createCanvas(WIDTH * PIXEL_RATIO, HEIGHT * PIXEL_RATIO);
  context.scale(PIXEL_RATIO, PIXEL_RATIO);
  const [x, y] = [(WIDTH - size * world.width) / 2, (HEIGHT - size * world.height) / 2];
  const [renderer, grid] = [new Renderer(context, theme), new Grid(world, x, y, size)];
  const [side, { ink, background }] = [size * (1 - 2 * CELL.gap), theme.colors];
  for (const [state, tile] of listTiles(world).entries()) {
    const floor =
      theme.ramps[(tile.reward ?? 0) < 0 ? "negative" : "positive"][tile.reward ? 56 : 14];
    const [center, { fill }] = [grid.getPoint(state), getTileShade(tile, theme) ?? floor];
    renderer.drawBox(center, [side, side], size * CELL.radius, fill);
    const border = { color: ink, width: size / 12 };
    if (tile.role === "start") renderer.fillCircle(center, size * 0.22, background, border);
  }
  if (route) drawRoute(renderer, grid, route, ink);
  return Object.assign(context.canvas, { ariaHidden: "true" });
}
