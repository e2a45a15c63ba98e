// Small parts that several panels use.
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Pair } from "../python/replies";
import { question, setOptions } from "../work";

export function Menu(props: { label: string; value: string; pairs: Pair[]; choose: (value: string) => void }) {
  const id = useId();
  const isListed = props.pairs.some(([value]) => value === props.value);
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <select id={id} value={props.value} onChange={(event) => props.choose(event.currentTarget.value)}>
        {!isListed && <option>{props.value}</option>}
        {props.pairs.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}

/** A box for one of the question's options. */
export function Option({
  name,
  label,
  hint,
  wide,
}: {
  name: string;
  label: string;
  hint?: string | undefined;
  wide?: boolean;
}) {
  return (
    <label class={wide ? "field wide" : "field"}>
      <span>{label}</span>
      <input
        value={question.value.options[name] ?? ""}
        placeholder={hint}
        spellcheck={false}
        autocapitalize="off"
        onInput={(event) => setOptions({ [name]: event.currentTarget.value }, true)}
      />
    </label>
  );
}

export function Switch<Value extends string>(props: {
  label: string;
  look: string;
  value: Value;
  pairs: [Value, string][];
  choose: (value: Value) => void;
}) {
  return (
    <nav class={props.look} aria-label={props.label}>
      {props.pairs.map(([value, label]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          onClick={() => value === props.value || props.choose(value)}
        >
          {label}
        </button>
      ))}
    </nav>
  );
}

export function Remove({ label, act }: { label: string; act: () => void }) {
  return (
    <button type="button" class="remove" aria-label={label} title={label} onClick={act}>
      ×
    </button>
  );
}

export function Act({
  act,
  children,
  look = "quiet",
}: {
  act: () => unknown;
  children: ComponentChildren;
  look?: string;
}) {
  return (
    <button type="button" class={look} onClick={act}>
      {children}
    </button>
  );
}

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const same = (values: string[]): Pair[] => values.map((value) => [value, value]);
