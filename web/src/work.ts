// The question in hand: how it is changed, opened and kept.
import { batch, computed, signal } from "@preact/signals";
import { type Draft, fresh, heldOpen, holdOpen, latest, save } from "./keeping/drafts";
import { LARGEST_FILE, textOf } from "./keeping/files";
import { fromFragment, LinkError } from "./keeping/link";
import { call } from "./python/pool";
import { isSame, type Question, tidy, type Way } from "./question";
import { firstOf } from "./starters";

export interface Notice {
  text: string;
  back?: Draft | undefined;
}

const draft = signal(heldOpen() ?? latest() ?? fresh(firstOf("journey")));
const leftOpen: Partial<Record<Way, Draft>> = {};

export const question = computed(() => draft.value.question);
export const notice = signal<Notice | null>(null);
/** Counts the questions opened, so that nothing of one is shown for the next. */
export const opened = signal(0);
/** Whether the last change was a keystroke, which more may follow. */
export const pace = { isTyping: false };

export function change(changes: Partial<Question>, isTyping = false) {
  const changed = { ...draft.value, question: { ...question.value, ...changes } };
  const kept = save(changed);
  if (!kept) notice.value = { text: "This browser will not keep your work. Use Save or Share before you leave." };
  pace.isTyping = isTyping;
  holdOpen(kept ?? changed);
  leaveLink();
  draft.value = kept ?? changed;
}

export function setOptions(options: Record<string, string>, isTyping = false) {
  const given = Object.entries({ ...question.value.options, ...options }).filter(([, value]) => value);
  change({ options: Object.fromEntries(given) }, isTyping);
}

export function open(next: Draft) {
  leaveLink();
  show(next);
}

export const openNew = (next: Question) => open(fresh(next));
export const lastOf = (way: Way) => leftOpen[way] ?? latest(way) ?? fresh(firstOf(way));

/** A journey that an answer suggests, opened apart from the work in hand. */
export function openTrial(text: string, pinned: string[]) {
  const back = draft.value;
  const { name, seed, parties, files } = back.question;
  const pins = pinned.map((text) => ({ name: "", text }));
  openNew(tidy({ way: "journey", name: `${name} trial`, text, seed, parties, files, pins }));
  notice.value = { text: "This is a changed copy, to show the finding.", back };
}

function show(next: Draft) {
  leftOpen[question.value.way] = draft.value;
  pace.isTyping = false;
  holdOpen(next);
  batch(() => {
    draft.value = next;
    notice.value = null;
    opened.value += 1;
  });
}

/** The address must not go on naming a question that is no longer the one shown. */
function leaveLink() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

/** After a reload, the link in the address may be the one that was made of the work in hand. */
export async function openLink(isFirst: boolean) {
  if (location.hash.length < 2) return;
  try {
    const shared = await fromFragment(location.hash);
    if (isFirst && isSame(shared, question.value)) return;
    const back = draft.value.saved ? draft.value : latest();
    show(fresh(shared));
    if (back) notice.value = { text: "This came from a link. Your own work is kept, under Recent.", back };
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    notice.value = { text: error.message };
  }
}

/** A scenario or a rule is opened. The rest, and any file that the open text names, are kept beside it. */
export async function openFiles(chosen: File[]) {
  const unfit = chosen.find((file) => file.size > LARGEST_FILE || !/\.(toml|csv|md|json)$/i.test(file.name));
  if (unfit) {
    notice.value = { text: `${unfit.name}: only .toml, .csv, .md and .json files of up to 1 MB can be opened.` };
    return;
  }
  const read = await Promise.all(chosen.map(async (file) => [file.name, await textOf(file)] as const));
  const { text, name, files, way } = question.value;
  const isWanted = (file: string) => way !== "lasts" && file !== `${name}.toml` && code(text).includes(file);
  const found: Question[] = [];
  for (const [file, text] of read.filter(([file]) => /\.toml$/i.test(file))) {
    const others = Object.fromEntries(read.filter(([other]) => other !== file));
    const asked = tidy({ way: "journey", name: file.slice(0, -5), text, files: others });
    const way = (await call({ call: "way", question: asked }))?.value ?? "journey";
    if (way === "journey" || !isWanted(file)) found.push({ ...asked, way });
  }
  const main = found.find((one) => one.way === "journey") ?? found[0];
  if (main) openNew(main.way === "rule" ? { ...main, journey: lastOf("rule").question.journey } : main);
  else if (way === "lasts")
    notice.value = { text: "A roll table goes with a journey or a house rule. Open one first." };
  else change({ files: { ...files, ...Object.fromEntries(read) } });
}

const code = (text: string) => text.replace(/^\s*#.*/gm, "");
