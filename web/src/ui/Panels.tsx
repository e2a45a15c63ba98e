// The three ways in.
import { useState } from "preact/hooks";
import { earlier, form, problem, undo } from "../asking";
import type { Pair } from "../python/replies";
import type { Way } from "../question";
import { examplesOf, starters, titleOf } from "../starters";
import { change, lastOf, openNew, question, setOptions } from "../work";
import { Editor } from "./Editor";
import { Forms } from "./Forms";
import { Act, Menu, Option, Remove, Switch, same } from "./fields";

export function LastsPanel() {
  return (
    <>
      <label class="ask">
        <span>Dice, or a rule by name</span>
        <input
          value={question.value.text}
          spellcheck={false}
          autocapitalize="off"
          onInput={(event) => change({ text: event.currentTarget.value }, true)}
        />
      </label>
      <p class="hint">Put commas between several, to set them side by side. Or try:</p>
      <div class="chips">
        {examplesOf("lasts").map(({ title, question }) => (
          <Act key={title} look="" act={() => openNew(question)}>
            {title}
          </Act>
        ))}
      </div>
      <h2>How the dice are used up</h2>
      <div class="pairs">
        <Option name="steps_on" label="Steps down on" hint="such as 1-2" />
        <Option name="chain" label="Through the sizes" hint="such as d12,d8,d4" />
        <Option name="remove_on" label="Or, in a pool, removed on" hint="such as 6" />
        <Option name="users" label="How many roll" hint="1" />
      </div>
      <h2>Also ask</h2>
      <div class="pairs">
        <Option name="at" label="Chance of lasting" hint="such as 10" />
        <Option name="chance" label="Lasts this often" hint="such as 90%" />
        <Option name="set" label="For a rule, set" hint="such as con=14; temperature=0 F" wide />
      </div>
    </>
  );
}

export function JourneyPanel() {
  const [view, setView] = useState<"forms" | "toml">("forms");
  const hasNoForms = !form.value && Boolean(problem.value);
  if (hasNoForms && view === "forms") setView("toml");
  const pairs: ["forms" | "toml", string][] = [
    ["forms", "Forms"],
    ["toml", "TOML"],
  ];
  return (
    <>
      <div class="panel-head">
        <Examples way="journey" />
        {view === "forms" && earlier.value.length > 0 && <Act act={undo}>Undo</Act>}
        <Switch label="View" look="segments" value={view} pairs={pairs} choose={setView} />
      </div>
      {view === "toml" ? <Editor way="journey" /> : form.value && <Forms sections={form.value.sections} />}
      <Files />
    </>
  );
}

export function RulePanel() {
  const { journey, options, tool } = question.value;
  const mine = lastOf("journey").question;
  const journeys = [mine, ...examplesOf("journey").map((one) => one.question)];
  const place = journeys.findLastIndex((one) => one.text === journey?.text);
  const places: Pair[] = [
    ["", "Nothing: the rule alone"],
    ...journeys.map(({ name }, at): Pair => [String(at), at ? name : `My journey (${name})`]),
  ];
  if (journey && place < 0) places.push(["-1", `${journey.name}, as it was`]);

  function playOn(chosen: string) {
    const next = chosen ? journeys[Number(chosen)] : undefined;
    const { book: _, ...others } = options;
    if (chosen && !next) return;
    change({
      journey: next ? { name: next.name, text: next.text } : null,
      files: { ...next?.files, ...question.value.files },
      options: Boolean(next) === Boolean(journey) ? options : others,
      tool: next ? tool : "odds",
    });
  }

  const books: Pair[] = [
    ["", journey ? "The journey's own rules" : "Nothing"],
    ...Object.keys(starters.rulesets).map((name): Pair => [name, titleOf(name)]),
    ...same(journey ? [] : starters.rules),
  ];
  const hows: Pair[] = [
    ["", "Adds to the book"],
    ["instead", "Takes the book's place"],
  ];
  return (
    <>
      <div class="panel-head">
        <Examples way="rule" />
      </div>
      <Editor way="rule" />
      <p class="hint">Start a word, or press Ctrl+Space, to see what can go there.</p>
      <div class="pairs">
        <Menu label="Played on" value={journey ? String(place) : ""} pairs={places} choose={playOn} />
        <Menu
          label="Beside the book"
          value={options.book ?? ""}
          pairs={books}
          choose={(book) => setOptions({ book })}
        />
        {journey && (
          <Menu label="My rule" value={options.how ?? ""} pairs={hows} choose={(how) => setOptions({ how })} />
        )}
        {!journey && <Option name="set" label="Set" hint="such as con=14; temperature=0 F" wide />}
        <label class="field">
          <span>Its name</span>
          <input value={question.value.name} onInput={(event) => change({ name: event.currentTarget.value }, true)} />
        </label>
      </div>
      <Files />
    </>
  );
}

function Examples({ way }: { way: Way }) {
  const examples = examplesOf(way);
  return (
    <select
      class="examples"
      aria-label="Examples"
      value=""
      onChange={(event) => {
        const chosen = examples.find(({ title }) => title === event.currentTarget.value);
        if (chosen) openNew(chosen.question);
      }}
    >
      <option value="">Examples…</option>
      {examples.map(({ title, about }) => (
        <option key={title} title={about}>
          {title}
        </option>
      ))}
    </select>
  );
}

function Files() {
  const files = Object.entries(question.value.files);
  const remove = (name: string) => change({ files: Object.fromEntries(files.filter(([other]) => other !== name)) });
  return files.length ? (
    <>
      <h2>Files beside it</h2>
      <ul class="files">
        {files.map(([name]) => (
          <li key={name}>
            {name} <Remove label={`Remove ${name}`} act={() => remove(name)} />
          </li>
        ))}
      </ul>
    </>
  ) : null;
}
