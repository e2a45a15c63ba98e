// Bars, and the map of choices.
import * as Plot from "@observablehq/plot";
import type { Bars, Choices } from "./chart";
import { type Drawn, type Frame, INKS, TEXT, usual, widest, withAxes, wrapped } from "./frame";

export function drawBars(chart: Bars, frame: Frame): Drawn {
  const bars = chart.rows.flatMap(({ name, bars }) => bars.map((bar, at) => ({ ...bar, name: at ? "" : name })));
  const left = Math.min(frame.width * 0.4, widest(bars.map(({ name }) => name)) + 10);
  const names = bars.map(({ name }) => wrapped(name, left - 10).slice(0, 3));
  const row = 16 + 15 * Math.max(1, ...names.map((lines) => lines.length));
  const lengths = bars.map(({ length }) => length);
  const y = bars.map((_, at) => at);
  const words = { y, fill: INKS[frame.theme].ink, fontSize: TEXT };
  const plot = Plot.plot({
    ...usual(frame),
    height: row * bars.length + 16,
    marginTop: 8,
    marginBottom: 8,
    marginLeft: left,
    marginRight: widest(bars.map(({ text }) => text)) + 10,
    x: { axis: null, domain: [Math.min(0, ...lengths), Math.max(1e-9, ...lengths)] },
    y: { axis: null, type: "band", domain: y, padding: 1 - 20 / row },
    marks: [
      Plot.barX(bars, { x: "length", y, fill: (bar) => bar.colour[frame.theme], rx: 2 }),
      Plot.ruleX([0], { stroke: INKS[frame.theme].muted }),
      Plot.text(names, { ...words, text: (lines) => lines.join("\n"), frameAnchor: "left", textAnchor: "end", dx: -8 }),
      Plot.text(bars, {
        ...words,
        x: (bar) => Math.max(0, bar.length),
        text: "text",
        textAnchor: "start",
        dx: 6,
        fontWeight: 600,
      }),
    ],
  });
  return { plot, key: chart.key };
}

export function drawChoices(chart: Choices, frame: Frame): Drawn {
  const colours = new Map(chart.key.map(({ name, colour }) => [name, colour[frame.theme]]));
  const { x_edges: xs, y_edges: ys } = chart;
  const cells = chart.cells.flatMap((names, row) =>
    names.flatMap((name, at) =>
      name === null ? [] : { name, x1: xs[at], x2: xs[at + 1], y1: ys[row], y2: ys[row + 1] },
    ),
  );
  const fill = ({ name }: { name: string }) => colours.get(name);
  const inset = Math.max(xs.length, ys.length) <= 41 ? 0.5 : -0.2;
  const map = Plot.rect(cells, { x1: "x1", x2: "x2", y1: "y1", y2: "y2", fill, inset, title: "name" });
  return { plot: withAxes(frame, chart.x, chart.y, 14, [map]), key: chart.key };
}
