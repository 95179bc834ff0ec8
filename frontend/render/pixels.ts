// Cells without text are set pixel by pixel: thousands of shapes a frame would be too slow.

import { ACTION_BITS, type Frame, hasChanged, MARKED_BIT } from "./frame.ts";
import type { Grid } from "./grid.ts";
import { createCanvas, Renderer } from "./renderer.ts";
import { type ColorMap, getTileShade } from "./theme.ts";

const TINY_SIDE = 5;
let buffer: { context: CanvasRenderingContext2D; image: ImageData } | undefined;
let stencils = { key: "", byMask: new Map<number, Int32Array>() };

/** Has `paint` fill a bitmap with `side` pixels to a cell's side, and scales it onto the grid. */
function drawBitmap(
  { context, pixelRatio }: Renderer,
  grid: Grid,
  side: number,
  paint: (pixels: Int32Array, stride: number, locateCell: (state: number) => number) => void,
): void {
  const { height, width } = grid.world;
  const [stride, rowCount] = [width * side, height * side];
  if (buffer?.image.width !== stride || buffer.image.height !== rowCount) {
    buffer = { context: createCanvas(stride, rowCount), image: new ImageData(stride, rowCount) };
  }
  const locateCell = (state: number) =>
    (Math.floor(state / width) * stride + (state % width)) * side;
  paint(new Int32Array(buffer.image.data.buffer), stride, locateCell);
  buffer.context.putImageData(buffer.image, 0, 0);
  context.imageSmoothingEnabled = grid.cellSize * pixelRatio < side;
  const [gridWidth, gridHeight] = [width * grid.cellSize, height * grid.cellSize];
  context.drawImage(buffer.context.canvas, grid.x, grid.y, gridWidth, gridHeight);
}

function fillSquare(
  pixels: Int32Array,
  corner: number,
  stride: number,
  side: number,
  pixel: number,
) {
  for (let row = 0, start = corner; row < side; row++, start += stride) {
    for (let i = start; i < start + side; i++) pixels[i] = pixel;
  }
}

/** `alpha` is from 0 to 256. Red and blue are blended in one multiplication. */
function blendPixels(background: number, foreground: number, alpha: number): number {
  const blend = (channels: number) =>
    (((foreground & channels) * alpha + (background & channels) * (256 - alpha)) >>> 8) & channels;
  return blend(0xff00ff) | blend(0xff00) | 0xff000000;
}

/** The pixels that `draw` covers in one cell, each as its offset times 512 plus its alpha. */
function createStencil(
  renderer: Renderer,
  scale: number,
  [side, stride]: number[],
  draw: (renderer: Renderer) => void,
): Int32Array {
  const context = createCanvas(side, side, true);
  context.scale(scale, scale);
  draw(new Renderer(context, renderer.theme));
  const { data } = context.getImageData(0, 0, side, side);
  return Int32Array.from({ length: side * side }, (_, i) => {
    const offset = Math.floor(i / side) * stride + (i % side);
    return offset * 512 + Math.round((data[4 * i + 3] * 256) / 255);
  }).filter((entry) => entry % 512);
}

/** Fills and arrows at the screen's resolution. `drawMask` draws a cell's ink at (0, 0). */
export function drawSmallCells(
  renderer: Renderer,
  grid: Grid,
  { tiles, tints, actionMasks, world }: Frame,
  colorMap: ColorMap,
  drawMask: (renderer: Renderer, mask: number) => void,
): void {
  const { theme, pixelRatio } = renderer;
  const [side, gap] = [Math.ceil(grid.cellSize * pixelRatio), Math.round(pixelRatio) || 1];
  const key = String([side, world.width, world.directions]);
  if (stencils.key !== key) stencils = { key, byMask: new Map() };
  drawBitmap(renderer, grid, side, (pixels, stride, locateCell) => {
    pixels.fill(theme.shades.background.pixel);
    for (let state = 0; state < tiles.length; state++) {
      const [corner, tileShade] = [locateCell(state), getTileShade(tiles[state], theme)];
      const { pixel } = tileShade ?? colorMap(tints[state]);
      fillSquare(pixels, corner + (gap >> 1) * (stride + 1), stride, side - gap, pixel);
      const mask = tileShade ? 0 : actionMasks[state] & ACTION_BITS;
      const stencil =
        stencils.byMask.get(mask) ??
        createStencil(renderer, side / grid.cellSize, [side, stride], (target) =>
          drawMask(target, mask),
        );
      stencils.byMask.set(mask, stencil);
      for (let i = 0; i < stencil.length; i++) {
        pixels[corner + (stencil[i] >> 9)] = blendPixels(
          pixel,
          theme.shades.ink.pixel,
          stencil[i] & 511,
        );
      }
    }
  });
}

/** Offsets from a cell's central pixel, for each action's arrow and for its wedge of the Q view. */
function listOffsets(directions: number[][], stride: number) {
  const arrows = directions.map(([dy, dx]) => {
    const step = dy * stride + dx;
    return step ? [0, step, 2 * step] : [0, -stride - 1, -stride + 1, stride - 1, stride + 1];
  });
  const wedges = directions.map(([dy, dx]) => {
    const [step, sideways] = [dy * stride + dx, dx && dy ? 0 : dx * stride + dy];
    return [step, 2 * step, 2 * step + sideways, 2 * step - sideways];
  });
  return { arrows, wedges };
}

/** An arrow is three pixels. Where the screen has too few for that, a cell is one colour. */
export function drawTinyCells(renderer: Renderer, grid: Grid, frame: Frame, colorMap: ColorMap) {
  const { tiles, values, q, actionMasks } = frame;
  const { error, muted, inspected } = renderer.theme.shades;
  const { directions } = frame.world;
  const side = grid.cellSize * renderer.pixelRatio < TINY_SIDE - 1.5 ? 1 : TINY_SIDE;
  drawBitmap(renderer, grid, side, (pixels, stride, locateCell) => {
    const { arrows, wedges } = listOffsets(directions, stride);
    for (let state = 0; state < tiles.length; state++) {
      const [corner, tileShade] = [locateCell(state), getTileShade(tiles[state], renderer.theme)];
      const { pixel } = tileShade ?? colorMap(values[state]);
      fillSquare(pixels, corner, stride, side, pixel);
      if (tileShade) continue;
      const mask = actionMasks[state];
      const isMarked = mask & MARKED_BIT;
      if (side === 1) {
        if (isMarked) pixels[corner] = blendPixels(pixel, error.pixel, 64);
        continue;
      }
      const center = corner + 2 * stride + 2;
      for (let action = 0; q && action < directions.length; action++) {
        const wedgePixel = colorMap(q[state * directions.length + action]).pixel;
        for (const offset of wedges[action]) pixels[center + offset] = wedgePixel;
      }
      if ((mask & 15) === 15 && !isMarked) continue; // ties everywhere would only be noise
      const shade = isMarked ? error : hasChanged(frame, state) ? inspected : muted;
      const ink = shade === inspected ? shade.pixel : blendPixels(pixel, shade.pixel, 130);
      for (let action = 0; action < directions.length; action++) {
        if (mask & (1 << action))
          for (const offset of arrows[action]) pixels[center + offset] = ink;
      }
    }
  });
}
