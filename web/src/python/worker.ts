// Runs survsim under Pyodide. Only JSON text is passed to it, and never code.
import { expose } from "comlink";
import type { loadPyodide } from "pyodide";
import { version } from "pyodide/package.json";
import libraries from "../../build/libraries.zip?url";
import stdlib from "../../build/stdlib.zip?url";
import survsim from "../../build/survsim.zip?url";
import type { Progress } from "./replies";

const PROGRESS_EVERY = 100; // milliseconds

let bridge: (request: string, progress: Progress) => string;

async function download(address: string) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return response.arrayBuffer();
}

async function load(site: string) {
  const indexURL = new URL(`pyodide-${version}/`, site).href;
  const loader: { loadPyodide: typeof loadPyodide } = await import(/* @vite-ignore */ `${indexURL}pyodide.mjs`);
  const [pyodide, ...archives] = await Promise.all([
    loader.loadPyodide({ indexURL, stdLibURL: new URL(stdlib, import.meta.url).href }),
    download(libraries),
    download(survsim),
  ]);
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir: "/site" });
  pyodide.runPython("import gc, sys; gc.set_threshold(50_000); sys.path.insert(0, '/site')");
  bridge = pyodide.pyimport("survsim.web.bridge").call;
  pyodide.pyimport("survsim.web.bench"); // so that a spare worker is truly ready
}

function call(request: string): string {
  let due = 0;
  return bridge(request, (done, total) => {
    if (performance.now() < due) return;
    due = performance.now() + PROGRESS_EVERY;
    postMessage({ progress: [done, total] });
  });
}

const api = { load, call };
export type Api = typeof api;
expose(api);
