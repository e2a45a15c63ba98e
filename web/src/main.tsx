import { effect } from "@preact/signals";
import { render } from "preact";
import { follow, state } from "./asking";
import { next } from "./python/pool";
import { Page } from "./ui/Page";
import { openLink } from "./work";

next(); // Python starts to load before anything else is done
await openLink(true);
addEventListener("hashchange", () => openLink(false));
follow();

const page = document.getElementById("page") as HTMLElement;
page.replaceChildren();
render(<Page />, page);

// The site is stored for use offline once the first answer is in, so as not to slow that.
let isStored = !import.meta.env.PROD;
effect(() => {
  if (state.value === "working" || isStored) return;
  isStored = true;
  navigator.serviceWorker?.register("./sw.js").catch(() => {});
});
