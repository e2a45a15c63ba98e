// What every plot shares: colours, lettering and axes.
import * as Plot from "@observablehq/plot";
import type { Theme } from "../theme";
import type { Axis, Swatch } from "./chart";

export const SANS = '"Inter Variable", Inter, system-ui, "Segoe UI", Arial, sans-serif';
export const SERIF = '"Source Serif 4 Variable", "Source Serif 4", Georgia, serif';
export const TEXT = 13;
export const INKS = {
  light: { paper: "#ffffff", ink: "#1f2328", muted: "#5f6670", grid: "#e8e6e1" },
  dark: { paper: "#1b1e24", ink: "#eef0f3", muted: "#a4abb6", grid: "#30353e" },
};

export interface Frame {
  width: number;
  theme: Theme;
}

/** A plot, and the key that is to stand above it. */
export interface Drawn {
  plot: Element | null;
  key: Swatch[];
}

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

export function measure(text: string, font = `600 ${TEXT}px ${SANS}`): number {
  ruler.font = font;
  return ruler.measureText(text).width;
}

export const widest = (texts: string[]) => Math.max(0, ...texts.map((text) => measure(text)));

export function wrapped(text: string, width: number, font?: string): string[] {
  const lines: string[] = [];
  for (const word of text.match(/\S{1,40}/gu) ?? []) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && measure(longer, font) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

export const heightOf = ({ width }: Frame) => Math.round(Math.min(350, Math.max(230, width * 0.44)));

export const usual = ({ width, theme }: Frame) =>
  ({
    width,
    style: { fontFamily: SANS, fontSize: `${TEXT - 1}px`, color: INKS[theme].muted, overflow: "visible" },
    color: { type: "identity" },
  }) satisfies Plot.PlotOptions;

export const TOP = 14;
export const BOTTOM = 42;

export function withAxes(frame: Frame, x: Axis, y: Axis, right: number, marks: Plot.Markish[], top = TOP) {
  const ys = ticksOf(y, 7);
  const left = Math.min(frame.width / 3, widest([...ys.values()]) + 10) + (y.name ? 22 : 0);
  const across = frame.width - left - right;
  const xs = ticksOf(x, across / Math.max(60, widest(x.ticks.map((tick) => tick.text)) + 12));
  const plain = { tickSize: 0, tickPadding: 8, labelAnchor: "center", labelArrow: "none" } as const;
  return Plot.plot({
    ...usual(frame),
    height: heightOf(frame),
    marginTop: top,
    marginBottom: BOTTOM,
    marginLeft: left,
    marginRight: right,
    x: { domain: [x.low, x.high], type: "linear" },
    y: { domain: [y.low, y.high], type: "linear" },
    marks: [
      Plot.ruleY([...ys.keys()], { stroke: INKS[frame.theme].grid }),
      Plot.axisX([...xs.keys()], { ...plain, tickFormat: (at) => xs.get(at), label: x.name || null, labelOffset: 38 }),
      Plot.axisY([...ys.keys()], { ...plain, tickFormat: (at) => ys.get(at), label: y.name || null }),
      ...marks,
    ],
  });
}

/** Those that the axis gives, thinned to fit, or else round multiples of its unit. */
function ticksOf(axis: Axis, most: number): Map<number, string> {
  if (axis.ticks.length) {
    const stride = Math.ceil(axis.ticks.length / Math.max(2, most + 1));
    return new Map(axis.ticks.filter((_, at) => at % stride === 0).map(({ at, text }) => [at, text]));
  }
  const [low, high] = [axis.low / axis.unit, axis.high / axis.unit];
  const least = Math.max((high - low) / Math.min(9, most), axis.is_whole ? 1 : 1e-9);
  const power = 10 ** Math.floor(Math.log10(least));
  const fits = (step: number) => step >= least && (!axis.is_whole || Number.isInteger(step));
  const step = axis.steps.map((one) => one * power).find(fits) ?? 10 * power;
  const ticks = new Map<number, string>();
  for (let count = Math.ceil(low / step); count * step <= high + 1e-9; count++) {
    ticks.set(count * step * axis.unit, plainly(count * step + 0));
  }
  return ticks;
}

export const plainly = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 2 });
