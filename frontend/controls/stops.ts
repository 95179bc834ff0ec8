// Converts between a slider's values and positions from 0 to 1 along its track.
import type { Control } from "../payload.ts";

type Stops = Pick<Control, "stops" | "positions">;

function listPositions({ stops = [], positions }: Stops): number[] {
  return positions ?? stops.map((_, index) => index / (stops.length - 1));
}

/** A value between two stops lies between their positions. */
export function findPosition(control: Stops, value: number): number {
  const [{ stops = [] }, positions] = [control, listPositions(control)];
  const next = stops.findIndex((stop) => stop >= value);
  if (next <= 0) return next === 0 ? 0 : 1;
  const fraction = (stops[next] - value) / (stops[next] - stops[next - 1]);
  return positions[next] - fraction * (positions[next] - positions[next - 1]);
}

export function findNearestStop(control: Stops, position: number): number {
  const distances = listPositions(control).map((at) => Math.abs(at - position));
  return control.stops?.[distances.indexOf(Math.min(...distances))] ?? 0;
}

/** The stop after `value`, or with a negative `direction` the one before it. */
export function findAdjacentStop({ stops = [] }: Stops, value: number, direction: number): number {
  const next = direction > 0 ? stops.find((s) => s > value) : stops.findLast((s) => s < value);
  return next ?? value;
}
