import assert from "node:assert/strict";
import { test } from "node:test";
import { findAdjacentStop, findNearestStop, findPosition } from "../../frontend/controls/stops.ts";
import type { Picture, World } from "../../frontend/payload.ts";
import { Grid, listCellsBetween } from "../../frontend/render/grid.ts";
import { layOutPicture } from "../../frontend/render/layout.ts";

const createWorld = (height: number, width: number) =>
  ({ height, width, wind: [] }) as unknown as World;

function createPicture(world: World, panelCount: number) {
  const panel = { worlds: [world], captions: [""] };
  return { panels: Array(panelCount).fill(panel) } as Picture;
}

test("state to point round trip", () => {
  const grid = new Grid(createWorld(3, 4), 10, 20, 50);
  assert.deepEqual(grid.getPoint(6), [135, 95]);
  for (let state = 0; state < 12; state++) {
    assert.equal(grid.findState(grid.locatePoint(grid.getPoint(state, 0.49, -0.49))), state);
  }
});

test("points outside the grid have no state", () => {
  const grid = new Grid(createWorld(3, 4), 10, 20, 50);
  assert.equal(grid.findState(grid.locatePoint([9, 30])), undefined);
  assert.equal(grid.findState(grid.locatePoint([210, 30])), undefined);
  assert.equal(grid.findState(grid.locatePoint([30, 170])), undefined);
});

test("a drag lists adjacent cells up to its end", () => {
  assert.deepEqual(listCellsBetween([0.5, 0.5], [0.5, 3.5]).map(String), ["0,1", "0,2", "0,3"]);
  assert.deepEqual(listCellsBetween([0.2, 0.2], [0.8, 0.8]), []);
  const cells = [[9, 0], ...listCellsBetween([9.5, 0.5], [0.1, 23.9])];
  assert.deepEqual(cells.at(-1), [0, 23]);
  for (const [index, cell] of cells.slice(1).entries()) {
    assert.equal(Math.max(...cell.map((at, axis) => Math.abs(at - cells[index][axis]))), 1);
  }
});

test("grids stay inside the canvas and do not overlap", () => {
  for (const world of [createWorld(1, 60), createWorld(5, 7), createWorld(100, 100)]) {
    for (const count of [1, 2, 3, 4]) {
      const { grids } = layOutPicture(createPicture(world, count), [900, 600], 16, 30);
      const boxes = grids.map((g) => [g.x, g.y, ...g.scalePoint([world.width, world.height])]);
      for (const [index, [left, top, right, bottom]] of boxes.entries()) {
        assert.ok(left >= 0 && top >= 0 && right <= 900 && bottom <= 570);
        assert.ok(boxes.slice(index + 1).every(([x, y]) => x >= right || y >= bottom));
      }
    }
  }
});

test("wide grids stack and tall grids stand side by side", () => {
  const layOut = (world: World) => layOutPicture(createPicture(world, 2), [900, 600], 16, 0).grids;
  const [wide, tall] = [layOut(createWorld(4, 12)), layOut(createWorld(12, 4))];
  assert.equal(wide[0].x, wide[1].x);
  assert.equal(tall[0].y, tall[1].y);
});

test("slider stops interpolate and clamp", () => {
  const control = { stops: [0, 0.9, 1], positions: [0, 0.5, 1] };
  const positions = [-1, 0.45, 0.9, 2].map((value) => findPosition(control, value));
  assert.deepEqual(positions, [0, 0.25, 0.5, 1]);
  assert.equal(findNearestStop(control, 0.7), 0.9);
  assert.equal(findAdjacentStop(control, 0.5, 1), 0.9);
  assert.equal(findAdjacentStop(control, 0, -1), 0);
});
