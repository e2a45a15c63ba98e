// Keeps the answer and the forms in step with the question.
import { batch, effect, signal, untracked } from "@preact/signals";
import { call, drop, halt } from "./python/pool";
import type { Answer, Edit, Form, Problem } from "./python/replies";
import { isSame, type Question } from "./question";
import { firstOf, starters } from "./starters";
import { change, opened, pace, question } from "./work";

const TYPING_PAUSE = 220; // milliseconds

/** The last good answer, and the question that it answers. */
export const shown = signal<{ answer: Answer; question: Question } | null>(null);
export const state = signal<"working" | "done" | "mistake" | "stopped">("working");
export const problem = signal<Problem | null>(null);
export const progress = signal<number | null>(null);
export const form = signal<Form | null>(null);
export const scales = signal<Record<string, string[]>>({});
/** The texts before each change in the forms. */
export const earlier = signal<string[]>([]);

let formFor = "";
let edits: Edit[] = [];
let isEditing = false;
let lastKey = "";
let timer = 0;

export function follow() {
  effect(() => {
    opened.value;
    untracked(reset);
  });
  effect(() => {
    const asked = question.value;
    opened.value;
    untracked(() => {
      drop("answer");
      state.value = "working";
      if (shown.value?.question.tool !== asked.tool) shown.value = null;
    });
    timer = window.setTimeout(ask, pace.isTyping ? TYPING_PAUSE : 0);
    return () => clearTimeout(timer);
  });
}

function reset() {
  const asked = question.value;
  const isFirst = isSame(asked, firstOf(asked.way));
  shown.value = isFirst ? { answer: starters.answers[asked.way], question: asked } : null;
  form.value = (isFirst && starters.forms[asked.way]) || null;
  problem.value = null;
  scales.value = isFirst ? starters.scales : {};
  earlier.value = [];
  formFor = lastKey = "";
  edits = [];
}

export async function ask() {
  const asked = question.value;
  state.value = "working";
  progress.value = null;
  // The chart comes first, and then any part that is slow.
  for (const whole of [false, true]) {
    const replying = call({ call: "answer", question: asked, whole }, (done, total) => {
      progress.value = total ? done / total : null;
    });
    void askForm(asked);
    const reply = await replying;
    if (!reply) return;
    batch(() => {
      if (reply.value) shown.value = { answer: reply.value, question: asked };
      problem.value = reply.problem ?? null;
      state.value = reply.problem ? "mistake" : reply.value.whole ? "done" : "working";
    });
    if (state.peek() !== "working") return;
  }
}

export function stop() {
  clearTimeout(timer);
  halt();
  state.value = "stopped";
}

async function askForm(asked: Question) {
  const { way, text, files, journey, options } = asked;
  const key = JSON.stringify([text, files, journey, options.book, options.how]);
  if (key === formFor || way === "lasts" || (way === "rule" && !journey)) return;
  formFor = key;
  const reply = await call({ call: "form", question: asked });
  if (!reply?.value || formFor !== key) return;
  form.value = reply.value;
  // A slider keeps its stops for as long as its value is one of them, and short of the last.
  const wanted = reply.value.sections
    .flatMap((section) => section.groups.flatMap((group) => group.controls))
    .filter(({ slides }) => slides)
    .filter(({ key, value }) => !scales.value[key]?.slice(0, -1).includes(String(value)));
  if (!wanted.length || document.querySelector("input[type=range]:active")) return;
  const values = Object.fromEntries(wanted.map(({ key, value }) => [key, String(value)]));
  const found = await call({ call: "scales", question: asked, values });
  if (found?.value && formFor === key) scales.value = { ...scales.value, ...found.value };
}

/** Changes from the forms are made one after another, each to the text that the last one left. */
export async function edit(...more: Edit[]) {
  const isReplaced = (old: Edit) => old.action === "set" && more.some((one) => one.key === old.key);
  edits = [...edits.filter((old) => !isReplaced(old)), ...more];
  state.value = "working";
  drop("answer");
  if (isEditing) return;
  isEditing = true;
  while (edits.length) {
    const [asked, count, made] = [question.value, opened.value, edits.splice(0)];
    const reply = await call({ call: "edit", question: asked, edits: made });
    if (!reply || count !== opened.value) continue;
    if (asked.text !== question.value.text) edits.unshift(...made);
    else if (reply.problem) refuse(reply.problem);
    else accept(reply.value, made);
  }
  isEditing = false;
}

function refuse(found: Problem) {
  problem.value = found;
  state.value = "mistake";
}

function accept(text: string, made: Edit[]) {
  const key = made.every((one) => one.action === "set") ? made.map((one) => one.key).join() : "";
  if (!key || key !== lastKey) earlier.value = [...earlier.value, question.value.text];
  if (!key) scales.value = {}; // entries may have other numbers now
  lastKey = key;
  change({ text });
}

export function undo() {
  const text = earlier.value.at(-1);
  if (text === undefined) return;
  earlier.value = earlier.value.slice(0, -1);
  lastKey = formFor = "";
  change({ text });
}
