// The tools, and what each one asks.
import { form, shown } from "../asking";
import type { Pair } from "../python/replies";
import { MOST_PINS, type Question, type Tool } from "../question";
import { starters, titleOf } from "../starters";
import { change, question, setOptions } from "../work";
import { Menu, Option, Remove, Switch } from "./fields";

const NAMES: Record<Tool, string> = {
  odds: "Odds",
  compare: "Compare",
  tune: "Tune",
  best: "Best play",
  audit: "Audit",
  story: "Story",
};
const LUCKS: Pair[] = [
  ["typical", "Typical"],
  ["lucky", "Lucky"],
  ["disaster", "A disaster"],
];
const PARTIES: Pair[] = [
  ...[1e3, 1e4, 1e5, 1e6].map((count): Pair => [String(count), count.toLocaleString("en")]),
  ["0", "Exact odds"],
];

function toolsOf({ way, journey }: Question): Tool[] {
  if (way === "journey") return ["odds", "compare", "tune", "best", "audit", "story"];
  return journey ? ["odds", "tune", "best", "audit", "story"] : ["odds", "audit"];
}

export function Bench() {
  const asked = question.value;
  const { tool, way, options } = asked;
  const pairs = toolsOf(asked).map((one): [Tool, string] => [one, NAMES[one]]);
  const isAlone = way === "rule" && !asked.journey;
  return (
    <div class="bench">
      <div class="bench-head">
        <Switch label="Tools" look="tabs" value={tool} pairs={pairs} choose={(tool) => change({ tool })} />
      </div>
      {tool === "compare" && <Rulesets />}
      <div class="options">
        {tool === "odds" && way === "journey" && <Pins />}
        {tool === "tune" && <Tuning />}
        {tool === "best" && (
          <Option
            name="choose"
            label="Choices, with ; between"
            hint="Those that matter, or water.ration=half,full"
            wide
          />
        )}
        {tool === "story" && (
          <Menu label="Luck" value={options.luck ?? "typical"} pairs={LUCKS} choose={(luck) => setOptions({ luck })} />
        )}
        {!(isAlone && tool === "odds") && <Dice />}
      </div>
    </div>
  );
}

function Dice() {
  const { tool, parties, seed, options } = question.value;
  const isMeasured = tool !== "audit" && tool !== "story";
  return (
    <div class="dice">
      {isMeasured && (
        <Menu
          label="Judged by"
          value={options.of ?? "alive"}
          pairs={form.value?.measures ?? [["alive", "…"]]}
          choose={(of) => setOptions({ of })}
        />
      )}
      {isMeasured && (
        <Menu
          label="Parties"
          value={String(parties)}
          pairs={PARTIES}
          choose={(count) => change({ parties: Number(count) })}
        />
      )}
      <label class="field">
        <span>Seed</span>
        <input
          type="number"
          min={0}
          defaultValue={seed}
          onInput={({ currentTarget: { valueAsNumber: seed } }) =>
            Number.isSafeInteger(seed) && seed >= 0 && change({ seed }, true)
          }
        />
      </label>
    </div>
  );
}

function Pins() {
  const { pins, text } = question.value;
  const canPin =
    pins.length < MOST_PINS && pins.every((pin) => pin.text !== text) && shown.value?.question.text === text;
  return (
    <div class="pins">
      <button
        type="button"
        class="plain"
        disabled={!canPin}
        onClick={() => change({ pins: [...pins, { name: "", text }] })}
      >
        Pin this curve
      </button>
      {pins.map((pin, at) => (
        <span class="pin" key={at}>
          <input
            aria-label={`Name of pin ${at + 1}`}
            placeholder={`Pin ${at + 1}`}
            value={pin.name}
            onInput={(event) => change({ pins: pins.with(at, { ...pin, name: event.currentTarget.value }) }, true)}
          />
          <Remove label={`Remove pin ${at + 1}`} act={() => change({ pins: pins.toSpliced(at, 1) })} />
        </span>
      ))}
      {!pins.length && <span class="hint">then change something, to compare</span>}
    </div>
  );
}

function Rulesets() {
  const typed = question.value.options.rules ?? shown.value?.answer.assumed.rules;
  const chosen = typed?.split(",") ?? [];
  const toggle = (name: string) =>
    setOptions({ rules: (chosen.includes(name) ? chosen.filter((one) => one !== name) : [...chosen, name]).join() });
  return (
    <div class="chips">
      {Boolean(form.value?.variants.length) && (
        <button type="button" aria-pressed={!typed} onClick={() => setOptions({ rules: "" })}>
          Its own variants
        </button>
      )}
      {[...new Set([...Object.keys(starters.rulesets), ...chosen])].map((name) => (
        <button
          key={name}
          type="button"
          title={starters.rulesets[name]?.about}
          aria-pressed={chosen.includes(name)}
          onClick={() => toggle(name)}
        >
          {titleOf(name)}
        </button>
      ))}
    </div>
  );
}

function Tuning() {
  const assumed = shown.value?.answer.assumed ?? {};
  const keys = form.value?.keys ?? [];
  const key = question.value.options.vary ?? keys[0]?.[0] ?? "";
  return (
    <>
      <Menu label="Vary" value={key} pairs={keys} choose={(vary) => setOptions({ vary, low: "", high: "" })} />
      <Option name="low" label="From" hint={assumed.low} />
      <Option name="high" label="To" hint={assumed.high} />
      <Option name="step" label="By" hint={assumed.step} />
      <Option name="target" label="Target" hint="90%" />
    </>
  );
}
