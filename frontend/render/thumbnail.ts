// A small picture of a world's tiles and of one route.
import type { Route, World } from "../payload.ts";
import { listTiles } from "./frame.ts";
import { Grid } from "./grid.ts";
import { drawSurfaces } from "./ice.ts";
import { drawRoute } from "./overlays.ts";
import { createCanvas, Renderer } from "./renderer.ts";
import { CELL, getTileShade, type Theme } from "./theme.ts";
import { drawWalls } from "./walls.ts";

const [WIDTH, HEIGHT, PIXEL_RATIO] = [104, 74, 4];

export function drawThumbnail(
  world: World | null,
  route: Route | null,
  theme: Theme,
): HTMLCanvasElement {
  const context = createCanvas(WIDTH * PIXEL_RATIO, HEIGHT * PIXEL_RATIO);
  context.scale(PIXEL_RATIO, PIXEL_RATIO);
  if (world) drawWorld(new Renderer(context, theme), world, route);
  else drawGraphIcon(new Renderer(context, theme));
  return Object.assign(context.canvas, { ariaHidden: "true" });
}

/** Two states, and an action between them in each direction. */
function drawGraphIcon(renderer: Renderer): void {
  const { ink, background } = renderer.theme.colors;
  const stroke = { color: ink, width: 1.5 };
  for (const y of [17, 57]) {
    renderer.strokeLine(
      [
        [22, 37],
        [52, y],
        [82, 37],
      ],
      stroke,
    );
    renderer.fillCircle([52, y], 4, ink);
  }
  for (const x of [22, 82]) renderer.fillCircle([x, 37], 12, background, stroke);
}

function drawWorld(renderer: Renderer, world: World, route: Route | null): void {
  const size = Math.min(WIDTH / world.width, HEIGHT / world.height, 20);
  const [x, y] = [(WIDTH - size * world.width) / 2, (HEIGHT - size * world.height) / 2];
  const [{ theme }, grid] = [renderer, new Grid(world, x, y, size)];
  const [side, { ink, background }] = [size * (1 - 2 * CELL.gap), theme.colors];
  for (const [state, tile] of listTiles(world).entries()) {
    const floor =
      theme.ramps[(tile.reward ?? 0) < 0 ? "negative" : "positive"][tile.reward ? 56 : 14];
    const [center, { fill }] = [grid.getPoint(state), getTileShade(tile, theme) ?? floor];
    renderer.drawBox(center, [side, side], size * CELL.radius, fill);
    const border = { color: ink, width: size / 12 };
    if (tile.role === "start") renderer.fillCircle(center, size * 0.22, background, border);
  }
  drawSurfaces(renderer, grid, listTiles(world));
  if (route) drawRoute(renderer, grid, route, ink);
  drawWalls(renderer, grid, world.walls);
}
