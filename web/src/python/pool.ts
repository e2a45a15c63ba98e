// Hands calls to Python. A running call can be stopped only by ending its worker, so a slow one brings on a spare.
import { signal } from "@preact/signals";
import { type Remote, wrap } from "comlink";
import type { Progress, Reply, Request, Values } from "./replies";
import type { Api } from "./worker";

const SLOW = 1500; // milliseconds
const ORDER: (keyof Values)[] = ["edit", "way", "answer", "form", "scales"];

interface Job {
  request: Request;
  settle: (reply: Reply<never> | null) => void;
  progress: Progress | undefined;
  isDropped?: boolean;
  isSlow?: boolean;
}

interface Python {
  worker: Worker;
  api: Remote<Api>;
  isReady: boolean;
  job?: Job | undefined;
}

export const readiness = signal<"loading" | "ready" | "failed">("loading");
let pythons: Python[] = [];
let waiting: Job[] = [];

/** Gives null where a later call of the same name took its place, or it was stopped. */
export function call<Name extends keyof Values>(request: Request<Name>, progress?: Progress) {
  drop(request.call);
  return new Promise<Reply<Values[Name]> | null>((settle) => {
    waiting.push({ request, settle, progress });
    waiting.sort((one, other) => ORDER.indexOf(one.request.call) - ORDER.indexOf(other.request.call));
    next();
  });
}

export function drop(name: keyof Values) {
  for (const job of [...waiting, ...pythons.map((python) => python.job)]) {
    if (job?.request.call !== name) continue;
    job.isDropped = true;
    job.settle(null);
  }
  waiting = waiting.filter((job) => !job.isDropped);
  next();
}

/** Ends any run at once, even if no spare is ready to take over. */
export function halt() {
  for (const python of pythons) if (python.job?.request.call === "answer") end(python);
  drop("answer");
}

function start() {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const python: Python = { worker, api: wrap(worker), isReady: false };
  const failed = () => {
    end(python);
    if (!pythons.length) readiness.value = "failed";
  };
  worker.addEventListener("error", failed);
  worker.addEventListener("message", ({ data }) => {
    if (data.progress && !python.job?.isDropped) python.job?.progress?.(data.progress[0], data.progress[1]);
  });
  pythons.push(python);
  python.api.load(new URL(".", location.href).href).then(() => {
    python.isReady = true;
    next();
  }, failed);
}

function end(python: Python) {
  python.worker.terminate();
  python.job?.settle(null);
  pythons = pythons.filter((other) => other !== python);
}

/** Starts and ends workers as need be, and gives work to those that are free. */
export function next() {
  const ready = () => pythons.filter((python) => python.isReady);
  for (const python of pythons) {
    if (python.job?.isDropped && python.job.isSlow && ready().length > 1) end(python);
  }
  if (pythons.length < 2 && pythons.every((python) => python.job?.isSlow)) start();
  readiness.value = ready().length ? "ready" : "loading";
  for (const python of ready()) {
    const job = !python.job && waiting.shift();
    if (job) void work(python, job);
  }
}

async function work(python: Python, job: Job) {
  python.job = job;
  const timer = setTimeout(() => {
    job.isSlow = true;
    next();
  }, SLOW);
  try {
    job.settle(JSON.parse(await python.api.call(JSON.stringify(job.request))));
    python.job = undefined;
  } catch (error) {
    console.error(error);
    const cause = String(error).trim().split("\n").at(-1);
    job.settle({ problem: { message: `survsim itself went wrong here, and has started again. ${cause}`, line: null } });
    end(python);
  } finally {
    clearTimeout(timer);
    next();
  }
}
