// What survsim/web/bridge.py takes and gives.
import type { Chart } from "../charts/chart";
import type { Question } from "../question";

export type Block =
  | { type: "words"; lines: string[] }
  | { type: "verbatim"; text: string }
  | { type: "group"; blocks: Block[] }
  | { type: "table"; columns: { cells: string[]; numeric: boolean }[] }
  | { type: "offer"; label: string; text: string; pins: string[] | null }
  | { type: "log"; opening: string; days: { heading: string; lines: LogLine[] }[]; ending: string };

type LogLine = [hour: string, who: string, text: string, kind: string];

export interface Answer {
  title: string;
  details: string[];
  lead: string;
  blocks: Block[];
  whole: boolean;
  notes: string[];
  kinds: string[];
  kind: string | null;
  chart: Chart | null;
  assumed: Record<string, string>;
  markdown: string;
  csv: string;
}

export interface Control {
  key: string;
  label: string;
  about: string;
  value: string | boolean;
  menu: string[];
  given: boolean;
  slides: boolean;
}

export interface Group {
  title: string;
  controls: Control[];
  entry?: string;
  folded?: boolean;
}

export interface Section {
  title: string;
  groups: Group[];
  adds?: string;
  rulesets?: Record<string, boolean>;
  folded?: boolean;
}

export type Pair = [value: string, label: string];

export interface Form {
  sections: Section[];
  keys: Pair[];
  measures: Pair[];
  variants: string[];
}

export interface Edit {
  action: "set" | "add" | "remove" | "play";
  key: string;
  value?: unknown;
}

export interface Problem {
  message: string;
  line: number | null;
}

export interface Values {
  answer: Answer;
  form: Form;
  scales: Record<string, string[]>;
  edit: string;
  way: "journey" | "rule";
}

export interface Request<Name extends keyof Values = keyof Values> {
  call: Name;
  question: Question;
  whole?: boolean;
  edits?: Edit[];
  values?: Record<string, string>;
}

export type Reply<Value> = { value: Value; problem?: never } | { value?: never; problem: Problem };
export type Progress = (done: number, total: number) => void;
