import { problem, shown, state } from "../asking";
import icon from "../icon.svg";
import { WAYS, type Way } from "../question";
import { starters } from "../starters";
import { lastOf, notice, open, opened, question } from "../work";
import { Details, Headline } from "./Answer";
import { Bench } from "./Bench";
import { Act, Remove, Switch } from "./fields";
import { Keeping, WAY_NAMES } from "./Keeping";
import { JourneyPanel, LastsPanel, RulePanel } from "./Panels";

const PANELS = { lasts: LastsPanel, journey: JourneyPanel, rule: RulePanel };

export function Page() {
  const { way } = question.value;
  const Panel = PANELS[way];
  const ways = WAYS.map((one): [Way, string] => [one, WAY_NAMES[one]]);
  const peek = problem.value?.message ?? shown.value?.answer.lead;
  return (
    <>
      <Act look="skip plain" act={() => document.querySelector<HTMLElement>(".answer button")?.focus()}>
        Skip to the answer
      </Act>
      <header>
        <h1>
          <img src={icon} alt="" />
          survsim
        </h1>
        <Switch label="Ways in" look="ways" value={way} pairs={ways} choose={(next) => open(lastOf(next))} />
        <Keeping />
      </header>
      <Notice />
      <main data-way={way} data-state={state.value} data-behind={shown.value?.question !== question.value}>
        <section class="panel" aria-label="The question">
          <Panel key={opened.value} />
          {way !== "lasts" && peek && (
            <p class="peek" aria-hidden="true">
              {peek}
            </p>
          )}
        </section>
        <section class="answer" aria-label="The answer">
          {way !== "lasts" && <Bench key={opened.value} />}
          <Headline />
          <Details />
          <footer>
            survsim {starters.version} runs on your own machine, and sends nothing anywhere. The games and their rules
            belong to their authors. <a href="licences.md">Licences</a>
          </footer>
        </section>
      </main>
    </>
  );
}

function Notice() {
  if (!notice.value) return null;
  const { text, back } = notice.value;
  const dismiss = () => {
    notice.value = null;
  };
  return (
    <p class="notice" role="alert">
      <span>{text}</span>
      {back && <Act act={() => open(back)}>Back to my work</Act>}
      <Remove label="Dismiss" act={dismiss} />
    </p>
  );
}
