// Writes build/: Pyodide, survsim and its libraries compiled for it, and what the page shows while they load.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPyodide, version } from "pyodide";

const PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--only-binary", ":all:"];
const RUNTIME = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"];
const isWindows = process.platform === "win32";
const python = join("build", "venv", isWindows ? "Scripts" : "bin", "python");

const run = (program, ...words) => execFileSync(program, words, { stdio: "inherit" });
const pip = (...words) => run(python, "-m", "pip", "--quiet", "--disable-pip-version-check", ...words);
const remove = (path) => rmSync(path, { recursive: true, force: true });

// The libraries change seldom, and take most of the time.
const wanted = [version, ...["requirements.txt", "scripts/pack.py"].map((file) => readFileSync(file))].join("\n");
const isFresh = existsSync("build/stamp") && readFileSync("build/stamp", "utf8") === wanted;
if (!isFresh) {
  remove("build");
  run(process.env.PYTHON ?? (isWindows ? "py" : "python3"), "-m", "venv", "build/venv");
  pip("install", "--upgrade", "pip"); // an old one does not know the platform
  pip("install", "--no-compile", "--no-deps", "--target", "build/libraries", ...PLATFORM, "-r", "requirements.txt");
}
remove("build/survsim");
pip("install", "--no-compile", "--no-deps", "--target", "build/survsim", "..");

remove("build/public");
mkdirSync(`build/public/pyodide-${version}`, { recursive: true });
for (const file of RUNTIME) cpSync(`node_modules/pyodide/${file}`, `build/public/pyodide-${version}/${file}`);

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/web", ".");
try {
  pyodide.runPython(readFileSync("scripts/pack.py", "utf8"));
  if (!isFresh) pyodide.runPython("pack_libraries()");
  writeFileSync("build/stamp", wanted);
  pyodide.runPython("pack_survsim(); write_starters()");
} catch (error) {
  console.error(error.message); // Node would print all of Pyodide's source with it
  process.exitCode = 1;
}
