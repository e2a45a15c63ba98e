import { effect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { earlier, problem } from "../asking";
import { change, question } from "../work";

export function Editor({ way }: { way: "journey" | "rule" }) {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const mounted = import("../editor/editor").then(({ mount }) => {
      if (!holder.current) return [];
      const editor = mount(holder.current, way, question.value.text, (text) => {
        earlier.value = []; // the editor has an undo of its own
        change({ text }, true);
      });
      return [
        effect(() => editor.setText(question.value.text)),
        effect(() => editor.setProblem(problem.value)),
        editor.destroy,
      ];
    });
    return () =>
      void mounted.then((ends) => {
        for (const end of ends) end();
      });
  }, [way]);
  return <div class="editor" ref={holder} />;
}
