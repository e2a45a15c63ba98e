// What is asked. Links and drafts store this, so a key may be added with a default, and none may change its meaning.
import * as v from "valibot";

export const WAYS = ["lasts", "journey", "rule"] as const;
export const TOOLS = ["odds", "compare", "tune", "best", "audit", "story"] as const;
export const MOST_PINS = 5;

const texts = v.optional(v.record(v.string(), v.string()), {});
const whole = (most: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
const document = v.object({ name: v.string(), text: v.string() });

export const QuestionSchema = v.object({
  way: v.picklist(WAYS),
  name: v.optional(v.string(), ""),
  text: v.string(),
  tool: v.optional(v.picklist(TOOLS), "odds"),
  seed: v.optional(whole(Number.MAX_SAFE_INTEGER), 1),
  parties: v.optional(whole(1e9), 10_000),
  options: texts,
  files: texts,
  pins: v.optional(v.pipe(v.array(document), v.maxLength(MOST_PINS)), []),
  journey: v.optional(v.nullable(document), null),
});

export type Question = v.InferOutput<typeof QuestionSchema>;
export type Way = Question["way"];
export type Tool = Question["tool"];

export const tidy = (question: unknown): Question => v.parse(QuestionSchema, question);
export const isSame = (one: Question, other: Question) => JSON.stringify(tidy(one)) === JSON.stringify(tidy(other));
