// Offers the keys that survsim's JSON Schemas allow at the cursor, and within quotes the names of its expressions.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import built from "../../build/language.json";

interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  then?: Schema;
  else?: Schema;
  enum?: unknown[];
  description?: string;
}

const language = built as unknown as {
  schemas: Record<"journey" | "rule", Schema>;
  names: Record<string, string>;
  keywords: string[];
};

export const completion =
  (way: "journey" | "rule") =>
  (context: CompletionContext): CompletionResult | null => {
    const word = context.matchBefore(/[\w-]*/);
    const line = context.state.doc.lineAt(context.pos);
    const before = line.text.slice(0, context.pos - line.from);
    if (!word || (!word.text && !context.explicit) || before.replace(/"[^"]*("|$)/g, "").includes("#")) return null;
    const root = language.schemas[way];
    const above = context.state.sliceDoc(0, line.from);
    const table = steps([...above.matchAll(/^\s*\[+([\w\s."-]+)\]+\s*(#.*)?$/gm)].at(-1)?.[1] ?? "");
    const offer = (options: Completion[], from = word.from) => ({ from, options, validFor: /^\w*$/ });

    const heading = /^\s*\[+([^\]]*)$/.exec(before)?.[1];
    if (heading !== undefined) return offer(keys(at(root, steps(heading).slice(0, word.text ? -1 : undefined)), ""));
    const [key = "", ...value] = before.split("=");
    if (!value.length) {
      const within = at(root, [...table, ...steps(key).slice(0, word.text ? -1 : undefined)]);
      return offer(keys(within, line.text.includes("=") ? "" : " = "));
    }
    if (before.split('"').length % 2) return null;
    const words = at(root, [...table, ...steps(key)]).flatMap((schema) => schema.enum ?? []);
    if (words.length) return offer(words.map((one) => ({ label: String(one) })));
    if (/^(name|about|credit|notice|cause)$/.test(steps(key).at(-1) ?? "")) return null;
    const name = context.matchBefore(/[a-z]\w*/i);
    return offer(names(context.state.doc.toString()), name?.from ?? context.pos);
  };

const steps = (dotted: string) =>
  dotted
    .split(".")
    .map((step) => step.replaceAll('"', "").trim())
    .filter(Boolean);

/** Every schema that may hold at a path. */
function at(root: Schema, path: string[]): Schema[] {
  const forms = (schema: Schema | boolean | undefined): Schema[] => {
    if (typeof schema !== "object") return [];
    const named = schema.$ref ? root.$defs?.[schema.$ref.split("/").at(-1) ?? ""] : undefined;
    return [schema, ...[named, schema.items, schema.then, schema.else, ...(schema.anyOf ?? [])].flatMap(forms)];
  };
  const inner = (schema: Schema, step: string) => forms(schema.properties?.[step] ?? schema.additionalProperties);
  return path.reduce((found, step) => [...new Set(found.flatMap((schema) => inner(schema, step)))], forms(root));
}

function keys(schemas: Schema[], after: string): Completion[] {
  const found = new Map(schemas.flatMap((schema) => Object.entries(schema.properties ?? {})).reverse());
  return [...found].map(([label, { description }]) => ({ label, apply: label + after, detail: description ?? "" }));
}

/** survsim's own, and those that this file declares. */
function names(text: string): Completion[] {
  const declared = /^(?:knobs|start|terms|sheet) *= *\{(.*)|^\[(?:.*\.)?(?:knobs|start|terms|sheet)\]([^[]*)/gm;
  const own = [...text.matchAll(declared)].flatMap((found) => (found[1] ?? found[2])?.match(/[a-z]\w*(?= *=)/g) ?? []);
  return [
    ...[...new Set(own)].filter((label) => !/^(value|about)$/.test(label)).map((label) => ({ label, boost: 1 })),
    ...Object.entries(language.names).map(([label, detail]) => ({ label, detail })),
    ...language.keywords.map((label) => ({ label, boost: -1 })),
  ];
}
