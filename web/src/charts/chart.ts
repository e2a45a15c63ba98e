// A chart as survsim/publish/chart.py gives it. All that it says is decided there.
import type { Theme } from "../theme";

export type Colour = Record<Theme, string>;

export interface Axis {
  name: string;
  low: number;
  high: number;
  ticks: { at: number; text: string }[];
  unit: number;
  steps: number[];
  is_whole: boolean;
  is_named: boolean;
}

export interface Line {
  name: string;
  x: number[];
  y: number[];
  value: string;
  band: [number[], number[]] | null;
  remark: string;
  named_at: [number, number] | null;
  colour: Colour;
}

export interface Swatch {
  name: string;
  colour: Colour;
}

export interface Lines {
  kind: "lines";
  x: Axis;
  y: Axis;
  lines: Line[];
  steps: boolean;
  filled: boolean;
  levels: { y: number; name: string; value: string }[];
  marks: { x: number; y: number; text: string }[];
}

export interface Stack {
  kind: "stack";
  x: Axis;
  y: Axis;
  times: number[];
  layers: (Swatch & { shares: number[]; value: string })[];
}

export interface Bars {
  kind: "bars";
  rows: { name: string; bars: { length: number; text: string; colour: Colour }[] }[];
  key: Swatch[];
}

export interface Choices {
  kind: "choices";
  x: Axis;
  y: Axis;
  x_edges: number[];
  y_edges: number[];
  cells: (string | null)[][];
  key: Swatch[];
}

export type Chart = { title: string; subtitle: string; caption: string; alt: string } & (
  | Lines
  | Stack
  | Bars
  | Choices
  | { kind: "nothing"; sentence: string }
);
