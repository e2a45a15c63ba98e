// The TOML editor. A message stands under the line that it concerns.
import { autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { Annotation, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, WidgetType } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Problem } from "../python/replies";
import { completion } from "./completion";

const fromOutside = Annotation.define<true>();
const setProblem = StateEffect.define<Problem | null>();

class Message extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  override eq(other: Message) {
    return other.text === this.text;
  }

  toDOM() {
    return Object.assign(document.createElement("div"), { className: "line-message", textContent: this.text });
  }
}

const messages = StateField.define({
  create: () => Decoration.none,
  update(shown, change) {
    const problem = change.effects.find((effect) => effect.is(setProblem))?.value;
    if (problem === undefined) return shown.map(change.changes);
    if (!problem?.line) return Decoration.none;
    const line = change.newDoc.line(Math.min(problem.line, change.newDoc.lines));
    return Decoration.set(
      [
        Decoration.line({ class: "line-at-fault" }).range(line.from),
        Decoration.widget({ widget: new Message(problem.message), block: true, side: 1 }).range(line.to),
      ],
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)" },
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--ink)" },
  { tag: [tags.number, tags.atom], color: "var(--warm)" },
]);

export function mount(parent: Element, way: "journey" | "rule", text: string, typed: (text: string) => void) {
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      lineNumbers(),
      history(),
      closeBrackets(),
      autocompletion({ override: [completion(way)], icons: false }),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      StreamLanguage.define(toml),
      syntaxHighlighting(colours),
      messages,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": way === "rule" ? "The rule, as TOML" : "The journey, as TOML" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((one) => one.annotation(fromOutside))) typed(state.doc.toString());
      }),
    ],
  });
  return {
    setText(insert: string) {
      if (view.state.toText(insert).eq(view.state.doc)) return;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations: fromOutside.of(true) });
    },
    setProblem: (problem: Problem | null) => view.dispatch({ effects: setProblem.of(problem) }),
    destroy: () => view.destroy(),
  };
}
