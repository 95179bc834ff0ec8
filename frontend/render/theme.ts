// Colours and cell geometry from assets/theme.json, which the SVG writer reads too.
import data from "../../assets/theme.json" with { type: "json" };
import type { Scale, Tile } from "../payload.ts";

export const CELL = data.cell;
export const SHAPES = data.shapes;
export const MIN_FONT_SIZE = 12;
const ROUTE_COLOR_COUNT = 3;
const TINT_COUNT = 64;

export type ColorName = keyof typeof data.light;

export interface Shade {
  fill: string;
  /** The same colour, as ImageData stores it. */
  pixel: number;
}

export interface Theme {
  isDark: boolean;
  colors: Record<ColorName, string>;
  shades: Record<ColorName, Shade>;
  ramps: Record<"positive" | "negative" | "count", Shade[]>;
  /** Chooses among the regional forms of Chinese characters. */
  language: string;
  fontFamily: string;
  fontSize: number;
  /** Text widths at font size 1. */
  textWidths: Map<string, number>;
}

export type ColorMap = (value: number) => Shade;

const splitChannels = (color: string) =>
  [1, 3, 5].map((i) => Number.parseInt(color.slice(i, i + 2), 16));

function createShade([red, green, blue]: number[]): Shade {
  const pixel = (255 << 24) | (blue << 16) | (green << 8) | red;
  return { fill: `rgb(${red},${green},${blue})`, pixel };
}

function createRamp(from: string, to: string): Shade[] {
  const [first, last] = [from, to].map(splitChannels);
  return Array.from({ length: TINT_COUNT + 1 }, (_, index) =>
    createShade(first.map((c, i) => Math.round(c + ((last[i] - c) * index) / TINT_COUNT))),
  );
}

export function createPalette(isDark: boolean) {
  const colors = isDark ? data.dark : data.light;
  const shades = Object.entries(colors).map(([name, hex]) => [
    name,
    createShade(splitChannels(hex)),
  ]);
  const [positive, negative, count] = [colors.positive, colors.negative, colors.count].map((end) =>
    createRamp(colors.zero, end),
  );
  const ramps = { positive, negative, count };
  return { isDark, colors, shades: Object.fromEntries(shades) as Theme["shades"], ramps };
}

/** The host's text colour tells whether its theme is dark. */
export function readTheme(node: Element): Theme {
  const style = getComputedStyle(node);
  const [, green] = (style.color.match(/[\d.]+/g) ?? []).map(Number);
  return {
    ...createPalette(green > 135),
    language: node.closest("[lang]")?.getAttribute("lang") ?? "",
    fontFamily: style.fontFamily,
    fontSize: Number.parseFloat(style.fontSize),
    textWidths: new Map(),
  };
}

/** Every colour as a CSS variable of the same name. */
export function writeColorVariables(): string {
  const declare = (colors: object) =>
    Object.entries(colors).map(([name, color]) => `--${name}:${color};`);
  const [light, dark] = [data.light, data.dark].map((colors) => declare(colors).join(""));
  return `.gridsweep{${light}}.gridsweep.dark{${dark}}`;
}

/** Of a compared method, or else `fallback`. */
export function getMethodColor(theme: Theme, index: number | null, fallback: ColorName): string {
  return theme.colors[index === null ? fallback : (`series${index}` as ColorName)];
}

export function getRouteColorName(index: number): ColorName {
  return `series${index % ROUTE_COLOR_COUNT}` as ColorName;
}

/** Undefined for a floor cell, whose value gives its tint. A costly jump is a cliff. */
export function getTileShade({ role, reward }: Tile, { shades }: Theme): Shade | undefined {
  if (role === "floor" || role === "start") return undefined;
  return shades[role === "jump" && (reward ?? 0) < 0 ? "hole" : role];
}

export function createColorMap(
  { low, high, logFloor, palette }: Scale,
  { shades, ramps }: Pick<Theme, "shades" | "ramps">,
): ColorMap {
  const transform = logFloor ? (x: number) => Math.log(x) - Math.log(logFloor) : (x: number) => x;
  const limit = transform(Math.max(-low, high) || 1);
  return (value) => {
    if (Number.isNaN(value)) return shades.unknown;
    const fraction = Math.min(Math.max(transform(Math.abs(value)) / limit, 0), 1);
    const index = Math.round(TINT_COUNT * fraction ** data.tintExponent);
    return ramps[value < 0 ? "negative" : palette][index];
  };
}
