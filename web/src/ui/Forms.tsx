// A journey's forms. survsim says which controls there are, and writes each change into the TOML.
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { edit, scales } from "../asking";
import type { Control, Group, Section } from "../python/replies";
import { starters, titleOf } from "../starters";
import { Act, capital, Remove } from "./fields";

const TYPING_PAUSE = 200; // milliseconds
const ADDS: Record<string, string> = { party: "Add a character", tactics: "Add a tactic" };

export function Forms({ sections }: { sections: Section[] }) {
  return (
    <div class="forms">
      {sections.map(({ title, groups, adds, rulesets, folded }) => (
        <details key={title} open={!folded} class="section" aria-label={title}>
          <summary>{title}</summary>
          {rulesets && <Rulesets played={rulesets} />}
          {groups.map((group) => (
            <Fields
              key={`${group.entry ?? group.title} of ${groups.length}`}
              group={group}
              isLast={adds === "party" && groups.length === 1}
            />
          ))}
          {adds && (
            <Act look="add" act={() => edit({ action: "add", key: adds })}>
              {ADDS[adds]}
            </Act>
          )}
        </details>
      ))}
    </div>
  );
}

function Rulesets({ played }: { played: Record<string, boolean> }) {
  return (
    <div class="chips">
      {Object.entries(played).map(([key, isPlayed]) => (
        <button
          key={key}
          type="button"
          aria-pressed={isPlayed}
          title={starters.rulesets[key]?.about}
          onClick={() => edit({ action: "play", key, value: !isPlayed })}
        >
          {titleOf(key)}
        </button>
      ))}
    </div>
  );
}

function Fields({ group, isLast }: { group: Group; isLast: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const seen = useRef(new Set<string>()).current; // a box that is emptied stays where it is
  const { title, controls, entry, folded } = group;
  for (const { key, given } of controls) if (given && !folded) seen.add(key);
  const shown = controls.filter(({ key }) => isOpen || seen.has(key));
  const hidden = controls.filter(({ key }) => !seen.has(key)).length;
  return (
    <fieldset class={title ? "group card" : "group"} aria-label={title || undefined}>
      {title && (
        <div class="group-head">
          <h3>{folded ? title : capital(title)}</h3>
          {entry && !isLast && <Remove label={`Remove ${title}`} act={() => edit({ action: "remove", key: entry })} />}
        </div>
      )}
      {shown.map((control) => (
        <Row key={control.key} control={control} explained={isOpen && Boolean(folded)} />
      ))}
      {hidden > 0 && (
        <button type="button" class="more" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Fewer" : `${hidden} ${folded ? (hidden > 1 ? "knobs" : "knob") : "more"}`}
        </button>
      )}
    </fieldset>
  );
}

function Row({ control, explained }: { control: Control; explained: boolean }) {
  const { key, about, menu, slides } = control;
  const [id, label] = [useId(), capital(control.label)];
  const [value, setValue] = useState(control.value);
  const row = useRef<HTMLDivElement>(null);
  const timer = useRef(0);
  // What a hand is still typing or dragging is not overwritten by an older value.
  useEffect(() => {
    if (!row.current?.matches(":focus-within")) setValue(control.value);
  }, [control]);

  function set(next: string | boolean, pause = 0) {
    setValue(next);
    clearTimeout(timer.current);
    timer.current = pause && window.setTimeout(set, pause, next);
    if (!pause) void edit({ action: "set", key, value: next });
  }

  const stops = scales.value[key] ?? [];
  const hasSlider = slides && stops.length > 1;
  return (
    <div
      class={hasSlider ? "row with-slider" : key.endsWith(".when") ? "row long" : "row"}
      ref={row}
      title={explained ? undefined : about || undefined}
    >
      <label for={id}>{label}</label>
      {hasSlider && (
        <input
          type="range"
          aria-label={`${label}, as a slider`}
          aria-valuetext={String(value)}
          max={stops.length - 1}
          value={stops.indexOf(String(stops.includes(String(value)) ? value : control.value))}
          onInput={(event) => set(stops[event.currentTarget.valueAsNumber] ?? value)}
        />
      )}
      {typeof value === "boolean" ? (
        <input
          key="tick"
          id={id}
          type="checkbox"
          checked={value}
          onChange={(event) => set(event.currentTarget.checked)}
        />
      ) : menu.length ? (
        <select key="menu" id={id} value={value} onChange={(event) => set(event.currentTarget.value)}>
          {menu.map((word) => (
            <option key={word}>{word}</option>
          ))}
        </select>
      ) : (
        <input
          key="box"
          id={id}
          value={value}
          spellcheck={false}
          autocapitalize="off"
          onInput={(event) => set(event.currentTarget.value, TYPING_PAUSE)}
          onBlur={() => timer.current && set(value)}
        />
      )}
      {explained && about && <small>{about}</small>}
    </div>
  );
}
