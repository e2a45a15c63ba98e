// Lines and stacked areas, each named where it ends if there is room, and otherwise in a key.
import * as Plot from "@observablehq/plot";
import type { Axis, Colour, Lines, Stack } from "./chart";
import { BOTTOM, type Drawn, type Frame, heightOf, INKS, plainly, TEXT, TOP, widest, withAxes } from "./frame";

const LABELS_APART = 17; // pixels
const DASHES = ["none", "7 3", "2 3"];
const COLOURS = 6; // after which they repeat, with dashes

interface Label {
  name: string;
  y: number;
  colour: Colour;
}

export function drawLines(chart: Lines, frame: Frame): Drawn {
  const { ink, muted } = INKS[frame.theme];
  const curve = chart.steps ? "step-after" : "linear";
  const marks: Plot.Markish[] = [];
  for (const [number, line] of [...chart.lines.entries()].reverse()) {
    const { x, y, band } = line;
    const colour = line.colour[frame.theme];
    const shade = { x, fill: colour, fillOpacity: 0.16, curve } as const;
    if (band) marks.push(Plot.areaY(x, { ...shade, y1: band[0], y2: band[1] }));
    if (chart.filled) marks.push(Plot.areaY(x, { ...shade, y1: chart.y.low, y2: y }));
    const strokeDasharray = DASHES[Math.floor(number / COLOURS) % DASHES.length] ?? "none";
    marks.push(Plot.line(x, { x, y, stroke: colour, strokeWidth: 2.25, strokeDasharray, curve }));
    if (!chart.steps && x.length <= 16) marks.push(Plot.dot(x, { x, y, fill: colour, r: 3 }));
  }
  marks.push(
    Plot.ruleY(chart.levels, { y: "y", stroke: muted, strokeDasharray: "4 3" }),
    Plot.ruleX(chart.marks, { x: "x", stroke: ink, strokeDasharray: "1 3" }),
    Plot.dot(chart.marks, { x: "x", y: "y", r: 6, stroke: ink, strokeWidth: 1.75 }),
    Plot.text(chart.marks, { x: "x", text: "text", frameAnchor: "top", dy: -17, fill: ink, fontWeight: 600 }),
  );
  const grey = { light: muted, dark: muted };
  const labels = [
    ...chart.lines.map((line) => ({
      ...line,
      name: named(line.value, line.name + line.remark),
      y: line.y.at(-1) ?? 0,
    })),
    ...chart.levels
      .filter(({ name }) => name)
      .map(({ name, value, y }) => ({ name: named(value, name), y, colour: grey })),
  ];
  const atEnds = chart.lines.every((line) => line.value || !line.remark);
  return labelled(
    chart,
    frame,
    marks,
    readings(chart, frame, chart.lines),
    labels,
    atEnds,
    chart.marks.length ? 28 : TOP,
  );
}

export function drawStack(chart: Stack, frame: Frame): Drawn {
  const high = chart.x.high * 1.03; // the last step is drawn a little past the end
  const x = [...chart.times, high];
  const cut = (shares: number[]) => shares.map((share) => Math.max(share, chart.y.low));
  const [marks, labels]: [Plot.Markish[], Label[]] = [[], []];
  let floor = x.map(() => 0);
  for (const { shares, colour, name, value } of chart.layers) {
    const top = floor.map((under, at) => under + (shares[at] ?? shares.at(-1) ?? 0));
    const [y1, y2] = [cut(floor), cut(top)];
    marks.push(Plot.areaY(x, { x, y1, y2, fill: colour[frame.theme], curve: "step-after" }));
    labels.unshift({ name: named(value, name), y: ((y1.at(-1) ?? 0) + (y2.at(-1) ?? 0)) / 2, colour });
    floor = top;
  }
  const series = chart.layers.map(({ name, shares }) => ({ name, x: chart.times, y: shares })).reverse();
  return labelled({ x: { ...chart.x, high }, y: chart.y }, frame, marks, readings(chart, frame, series), labels, true);
}

const named = (value: string, name: string) => `${value}\u2002${name}`.trim();

function labelled(
  axes: { x: Axis; y: Axis },
  frame: Frame,
  marks: Plot.Markish[],
  above: Plot.Markish[],
  labels: Label[],
  atEnds: boolean,
  top = TOP,
): Drawn {
  const room = widest(labels.map(({ name }) => name)) + 24;
  const height = heightOf(frame) - top - BOTTOM;
  if (!atEnds || room > frame.width * 0.33 || labels.length * LABELS_APART > height) {
    return { plot: withAxes(frame, axes.x, axes.y, 14, [...marks, ...above], top), key: labels };
  }
  const spread = apart(labels, (LABELS_APART * (axes.y.high - axes.y.low)) / height, axes.y);
  const beside = { y: "y", frameAnchor: "right" } as const;
  const names = [
    Plot.dot(spread, { ...beside, dx: 11, r: 4, fill: (label) => label.colour[frame.theme] }),
    Plot.text(spread, {
      ...beside,
      dx: 21,
      text: "name",
      textAnchor: "start",
      fontSize: TEXT,
      fontWeight: 500,
      fill: INKS[frame.theme].ink,
    }),
  ];
  return { plot: withAxes(frame, axes.x, axes.y, room, [...marks, ...names, ...above], top), key: [] };
}

/** Pushed down clear of those above, then back up clear of the floor. */
function apart(labels: Label[], gap: number, axis: Axis): Label[] {
  const placed = labels.map((label) => ({ ...label })).sort((one, other) => other.y - one.y);
  let limit = axis.high + gap;
  for (const label of placed) label.y = limit = Math.min(label.y, limit - gap);
  limit = axis.low - gap;
  for (const label of placed.toReversed()) label.y = limit = Math.max(label.y, limit + gap);
  return placed;
}

/** Every curve's height under the pointer. */
function readings(chart: Lines | Stack, frame: Frame, series: { name: string; x: number[]; y: number[] }[]) {
  const { paper, ink, muted } = INKS[frame.theme];
  const places = [...new Set(series.flatMap(({ x }) => x))];
  const isShare = chart.y.ticks.some(({ text }) => text.endsWith("%"));
  const title = (place: number) => {
    const tick = chart.x.ticks.find(({ at }) => at === place)?.text;
    const heights = series.slice(0, 12).map(({ name, x, y }) => {
      const height = y[x.findLastIndex((at) => at <= place)] ?? 0;
      return named(isShare ? `${(100 * height).toFixed(1)}%` : plainly(height), name);
    });
    return [`${chart.x.name}: ${tick ?? plainly(place / chart.x.unit)}`, ...heights].join("\n");
  };
  const stride = Math.ceil(places.length / 400);
  const some = places.sort((one, other) => one - other).filter((_, at) => (places.length - 1 - at) % stride === 0);
  const tip = {
    x: some,
    title,
    frameAnchor: "top",
    fill: paper,
    stroke: muted,
    lineHeight: 1.35,
    lineWidth: 24,
  } as const;
  return [
    Plot.ruleX(some, Plot.pointerX({ x: some, stroke: ink, strokeOpacity: 0.35 })),
    Plot.tip(some, Plot.pointerX({ ...tip, className: "tip" })),
  ];
}
