// A small picture of a world's tiles and of one route.
import type { Route, World } from "../payload.ts";
import { INK, type Theme } from "./colors.ts";
import { listTiles } from "./frame.ts";
import { Grid, getUnitVector } from "./grid.ts";
import { drawRoute } from "./overlays.ts";
import { createCanvas, Renderer } from "./renderer.ts";

const [WIDTH, HEIGHT, PIXEL_RATIO] = [104, 74, 4];
let latestLayer: { key: string; cells: Uint8Array; canvas: HTMLCanvasElement } | undefined;

function createSurface(world: World, theme: Theme): [Renderer, Grid] {
  const size = Math.min(WIDTH / world.width, HEIGHT / world.height, 24);
  const context = createCanvas(WIDTH * PIXEL_RATIO, HEIGHT * PIXEL_RATIO);
  context.scale(PIXEL_RATIO, PIXEL_RATIO);
  const [x, y] = [(WIDTH - size * world.width) / 2, (HEIGHT - size * world.height) / 2];
  return [new Renderer(context, theme), new Grid(world, x, y, size)];
}

/** The tiles alone. A large world has dozens of cards, so equal worlds get the same canvas. */
export function getTileLayer(world: World, theme: Theme): HTMLCanvasElement {
  const { cells, tiles, height, width } = world;
  const key = JSON.stringify([tiles, height, width, theme.isDark]);
  const heldCells = latestLayer?.cells;
  if (latestLayer?.key === key && cells.every((cell, state) => cell === heldCells?.[state])) {
    return latestLayer.canvas;
  }
  const [renderer, grid] = createSurface(world, theme);
  const [floorColor, side] = [theme.isDark ? "#2c3442" : "#dfe6ee", grid.cellSize * 0.97];
  for (const [state, { role, reward }] of listTiles(world).entries()) {
    const rewardShade = reward ? theme.ramps[reward > 0 ? "gain" : "loss"][34] : undefined;
    const color = (theme.tiles[role] ?? rewardShade)?.fill ?? floorColor;
    renderer.fillRectangle(grid.getPoint(state, 0, 0), side, side, color);
  }
  latestLayer = { key, cells, canvas: renderer.context.canvas };
  return latestLayer.canvas;
}

export function drawThumbnail(world: World, route: Route | null, theme: Theme): HTMLCanvasElement {
  const [renderer, grid] = createSurface(world, theme);
  const [{ context }, size, tiles] = [renderer, grid.cellSize, listTiles(world)];
  context.drawImage(getTileLayer(world, theme), 0, 0, WIDTH, HEIGHT);
  if (route) drawRoute(renderer, grid, route, tiles);
  for (const [state, { role }] of tiles.entries()) {
    if (role !== "start" && state !== route?.states[0]) continue;
    renderer.fillCircle(grid.getPoint(state), Math.max(size * 0.22, 1.5), "#fff", INK);
  }
  // On ice, two routes can share their cells and differ only in their actions.
  for (const [index, action] of route?.slips && size > 7 ? route.actions.entries() : []) {
    const [dx, dy] = getUnitVector(world.directions[action]);
    const tip = grid.getPoint(route?.states[index] ?? 0, 0.5 + dx * 0.48, 0.5 + dy * 0.48);
    renderer.fillArrowhead(tip, [dx, dy], size * 0.28, theme.textColor);
  }
  return Object.assign(context.canvas, { ariaHidden: "true" });
}
