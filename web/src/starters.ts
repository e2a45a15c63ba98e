// The examples and their first answers, which survsim wrote when the site was built.
import built from "../build/starters.json";
import type { Answer, Form } from "./python/replies";
import type { Question, Way } from "./question";

export interface Example {
  title: string;
  about: string;
  question: Question;
}

export const starters = built as unknown as {
  version: string;
  examples: Example[];
  rulesets: Record<string, { title: string; about: string }>;
  rules: string[];
  answers: Record<Way, Answer>;
  forms: Partial<Record<Way, Form>>;
  scales: Record<string, string[]>;
};

export const examplesOf = (way: Way) => starters.examples.filter((one) => one.question.way === way);
export const titleOf = (ruleset: string) => starters.rulesets[ruleset]?.title ?? ruleset;
export const firstOf = (way: Way) => (examplesOf(way)[0] as Example).question;
