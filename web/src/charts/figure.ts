// A whole chart as one SVG, the same on the page and in a file. Words go in only as text nodes.
import { drawBars, drawChoices } from "./blocks";
import type { Chart } from "./chart";
import { drawLines, drawStack } from "./curves";
import { type Drawn, type Frame, INKS, measure, SANS, SERIF, TEXT, wrapped } from "./frame";

export function figure(chart: Chart, frame: Frame, margin = 0): SVGElement {
  const { ink, muted, paper } = INKS[frame.theme];
  const page = element("g", { transform: `translate(${margin} ${margin})` });
  let y = 0;

  function write(text: string, size: number, fill: string, family = SANS, weight = 400) {
    for (const line of wrapped(text, frame.width, `${weight} ${size}px ${family}`)) {
      y += size * 1.4;
      page.append(
        element(
          "text",
          { y: y - size * 0.4, fill, "font-size": size, "font-family": family, "font-weight": weight },
          line,
        ),
      );
    }
  }

  write(chart.title, frame.width < 500 ? 20 : 24, ink, SERIF, 600);
  write(chart.subtitle, TEXT + 1, muted);
  y += 8;
  const { plot, key } = drawn(chart, frame);
  let x = Number.POSITIVE_INFINITY;
  for (const { name, colour } of key) {
    const width = measure(name) + 30;
    if (x + width > frame.width + 14) [x, y] = [0, y + 20];
    page.append(
      element("circle", { cx: x + 5, cy: y - 9, r: 5, fill: colour[frame.theme] }),
      element(
        "text",
        { x: x + 15, y: y - 4.5, fill: ink, "font-size": TEXT, "font-family": SANS, "font-weight": 500 },
        name,
      ),
    );
    x += width;
  }
  if (plot) {
    const holder = element("g", { transform: `translate(0 ${y})` });
    holder.append(plot);
    page.append(holder);
    y += Number(plot.getAttribute("height"));
  }
  if (chart.kind === "nothing") write(chart.sentence, TEXT + 3, ink);
  y += 8;
  write(chart.caption, TEXT - 2, muted);

  const [width, height] = [frame.width + 2 * margin, Math.ceil(y) + 2 * margin];
  const svg = element("svg", {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": chart.alt,
  });
  if (margin) svg.append(element("rect", { width, height, fill: paper }));
  svg.append(page);
  return svg;
}

function drawn(chart: Chart, frame: Frame): Drawn {
  switch (chart.kind) {
    case "lines":
      return drawLines(chart, frame);
    case "stack":
      return drawStack(chart, frame);
    case "bars":
      return drawBars(chart, frame);
    case "choices":
      return drawChoices(chart, frame);
    default:
      return { plot: null, key: [] };
  }
}

export function element(name: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.textContent = text;
  return made;
}
