// Work kept in this browser. Each link, example or file that is opened starts a draft of its own.
import { type Question, tidy, type Way } from "../question";

const PREFIX = "survsim.draft.";
const IN_THIS_TAB = "survsim.open";

export interface Draft {
  id: string;
  saved: number;
  question: Question;
}

export const fresh = (question: Question): Draft => ({
  id: `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`,
  saved: 0,
  question,
});

/** The latest first. */
export function drafts(): Draft[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const found = keys.filter((key) => key.startsWith(PREFIX)).flatMap((key) => read(key.slice(PREFIX.length)) ?? []);
  return found.sort((one, other) => other.saved - one.saved);
}

export const latest = (way?: Way) => drafts().find((draft) => !way || draft.question.way === way);

/** Gives the draft as it was stored, or nothing if it could not be. What another tab has stored is never written over. */
export function save(draft: Draft): Draft | undefined {
  const isOurs = (read(draft.id)?.saved ?? draft.saved) === draft.saved;
  const kept = { ...(isOurs ? draft : fresh(draft.question)), saved: Date.now() };
  return attempt(() => {
    localStorage.setItem(PREFIX + kept.id, JSON.stringify(kept));
    return kept;
  });
}

export const discard = (draft: Draft) => attempt(() => localStorage.removeItem(PREFIX + draft.id));

/** What this tab shows comes back after a reload, even if it is an example that was not changed. */
export const holdOpen = (draft: Draft) => attempt(() => sessionStorage.setItem(IN_THIS_TAB, JSON.stringify(draft)));
export const heldOpen = () => attempt(() => parsed(sessionStorage.getItem(IN_THIS_TAB)));

const read = (id: string) => attempt(() => parsed(localStorage.getItem(PREFIX + id)));

function parsed(stored: string | null): Draft {
  const { id, saved, question } = JSON.parse(stored ?? "");
  return { id: String(id), saved: Number(saved), question: tidy(question) };
}

/** Storage may be full, switched off, or hold something else. */
export function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
