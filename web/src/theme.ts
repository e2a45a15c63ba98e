// Light or dark: as the system has it, until the reader chooses.
import { effect, signal } from "@preact/signals";
import { attempt } from "./keeping/drafts";

export type Theme = "light" | "dark";

const KEY = "survsim.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const current = (): Theme => {
  const chosen = attempt(() => localStorage.getItem(KEY));
  return chosen === "dark" || (chosen !== "light" && system.matches) ? "dark" : "light";
};

export const theme = signal(current());

export function switchTheme() {
  theme.value = theme.value === "dark" ? "light" : "dark";
  attempt(() => localStorage.setItem(KEY, theme.value));
}

system.addEventListener("change", () => {
  theme.value = current();
});
effect(() => {
  document.documentElement.style.colorScheme = theme.value;
  document.documentElement.dataset.theme = theme.value;
});
