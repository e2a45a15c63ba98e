// The answer: its chart and first sentence, then the rest.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ask, problem, progress, shown, state, stop } from "../asking";
import type { Chart } from "../charts/chart";
import { figure } from "../charts/figure";
import { asPng, asSvg } from "../charts/saving";
import { download } from "../keeping/files";
import { next, readiness } from "../python/pool";
import type { Answer } from "../python/replies";
import { theme } from "../theme";
import { question, setOptions } from "../work";
import { Blocks } from "./Blocks";
import { Act, capital, Switch } from "./fields";

/** Charts measure their words, so they are drawn again once the fonts are in. */
const fontsLoaded = signal(0);
document.fonts.addEventListener("loadingdone", () => {
  fontsLoaded.value += 1;
});

export const isStale = () => state.value === "mistake" || state.value === "stopped";

export function Headline() {
  const answer = shown.value?.answer;
  return (
    <div class="headline">
      <Trouble />
      <div class={answer?.chart ? "sheet" : "sheet bare"} data-stale={isStale()}>
        <Status />
        {!answer && state.value === "working" && <div class="blank" />}
        {answer?.chart && (
          <>
            <Figure chart={answer.chart} />
            {answer.lead && question.value.tool !== "tune" && (
              <p class="lead" aria-live="polite">
                {answer.lead}
              </p>
            )}
            <ChartBar answer={answer} chart={answer.chart} />
          </>
        )}
      </div>
    </div>
  );
}

function Trouble() {
  if (readiness.value === "failed") {
    return (
      <p class="trouble" role="alert">
        survsim could not be loaded. Check the connection, and that this browser is up to date.
        <Act act={next}>Try again</Act>
      </p>
    );
  }
  if (state.value === "stopped") {
    return (
      <p class="trouble calm" role="alert">
        Stopped. <Act act={ask}>Run it again</Act>
      </p>
    );
  }
  const found = problem.value;
  return found ? (
    <p class="trouble" role="alert">
      {found.line ? `Line ${found.line}: ` : ""}
      {found.message}
    </p>
  ) : null;
}

function Status() {
  const line = state.value === "mistake" && problem.value?.line;
  if (isStale())
    return shown.value && <p class="status stale">Stale: {line ? `see line ${line}` : "the last good answer"}</p>;
  if (state.value !== "working" || readiness.value === "failed") return null;
  const isLoading = readiness.value === "loading";
  return (
    <div class="status working" role="status">
      <span>{isLoading ? "Loading survsim" : "Working"}</span>
      {progress.value && !isLoading ? <progress value={progress.value} /> : <progress />}
      {!isLoading && <Act act={stop}>Stop</Act>}
    </div>
  );
}

function Figure({ chart }: { chart: Chart }) {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const watcher = new ResizeObserver(() => setWidth(holder.current?.clientWidth ?? 0));
    if (holder.current) watcher.observe(holder.current);
    return () => watcher.disconnect();
  }, []);
  const [look, fonts] = [theme.value, fontsLoaded.value];
  useLayoutEffect(() => {
    const room = width || holder.current?.clientWidth;
    if (room) holder.current?.replaceChildren(figure(chart, { width: room, theme: look }));
  }, [chart, width, look, fonts]);
  return <div class="chart" ref={holder} />;
}

const fileName = (answer: Answer) => question.value.name || answer.title;

function ChartBar({ answer, chart }: { answer: Answer; chart: Chart }) {
  const pairs = answer.kinds.map((kind): [string, string] => [kind, capital(kind)]);
  return (
    <div class="sheet-foot">
      {pairs.length > 1 && (
        <Switch
          label="Kind of chart"
          look="kinds"
          value={answer.kind ?? ""}
          pairs={pairs}
          choose={(kind) => setOptions({ kind })}
        />
      )}
      <div class="saves">
        <span>Save chart</span>
        <Act act={async () => download(fileName(answer), "svg", await asSvg(chart, theme.value))}>SVG</Act>
        <Act act={async () => download(fileName(answer), "png", await asPng(chart, theme.value))}>PNG</Act>
      </div>
    </div>
  );
}

export function Details() {
  const answer = shown.value?.answer;
  if (!answer) return null;
  return (
    <div class="details" data-stale={isStale()}>
      {!answer.chart && <h2 class="title">{answer.title}</h2>}
      <p class="reading">{answer.details.join(" ")}</p>
      <Blocks blocks={answer.blocks} />
      {answer.notes.length > 0 && (
        <details class="notes" open={answer.notes.length <= 3}>
          <summary>How it was read</summary>
          {answer.notes.map((note, at) => (
            <p key={at}>{note}</p>
          ))}
        </details>
      )}
      <div class="saves">
        <span>Save figures</span>
        <Act act={() => download(fileName(answer), "csv", answer.csv)}>CSV</Act>
        <Act act={() => download(fileName(answer), "md", answer.markdown)}>Markdown</Act>
      </div>
    </div>
  );
}
