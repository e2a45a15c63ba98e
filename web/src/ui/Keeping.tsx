// Open, Save, Recent and Share.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { discard, drafts } from "../keeping/drafts";
import { download } from "../keeping/files";
import { LinkError, toFragment } from "../keeping/link";
import { switchTheme, theme } from "../theme";
import { notice, open, openFiles, question } from "../work";
import { Act, Remove } from "./fields";

export const WAY_NAMES = { lasts: "How long does it last?", journey: "A journey", rule: "A house rule" };

export function Keeping() {
  const picker = useRef<HTMLInputElement>(null);
  const [link, setLink] = useState<{ address: string; isCopied: boolean } | null>(null);
  const [showsRecent, setShowsRecent] = useState(false);

  async function share() {
    try {
      const address = new URL(await toFragment(question.value), location.href).href;
      history.replaceState(null, "", address);
      setLink({ address, isCopied: false });
      await navigator.clipboard?.writeText(address).then(
        () => setLink((shown) => shown && { address, isCopied: true }),
        () => {}, // it can still be copied by hand
      );
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      notice.value = { text: error.message };
    }
  }

  return (
    <div class="keeping">
      <input
        type="file"
        hidden
        multiple
        accept=".toml,.csv,.md,.json"
        ref={picker}
        onChange={({ currentTarget: input }) => {
          void openFiles([...(input.files ?? [])]);
          input.value = "";
        }}
      />
      <Act act={() => picker.current?.click()}>Open</Act>
      {question.value.way !== "lasts" && (
        <Act act={() => download(question.value.name, "toml", question.value.text)}>Save</Act>
      )}
      <Act act={() => setShowsRecent(true)}>Recent</Act>
      <button
        type="button"
        class="quiet theme"
        aria-label="Dark"
        title="Light or dark"
        aria-pressed={theme.value === "dark"}
        onClick={switchTheme}
      />
      <Act look="primary" act={share}>
        Share
      </Act>
      {link && (
        <Dialog title={link.isCopied ? "Link copied" : "Copy this link"} close={() => setLink(null)}>
          <input
            readOnly
            autofocus
            aria-label="Link"
            value={link.address}
            onFocus={(event) => event.currentTarget.select()}
          />
          <p class="hint">
            The link itself holds the whole question and its seed, so whoever opens it gets the same figures. Nothing is
            stored on a server.
          </p>
        </Dialog>
      )}
      {showsRecent && <Recent close={() => setShowsRecent(false)} />}
    </div>
  );
}

function Recent({ close }: { close: () => void }) {
  const [listed, setListed] = useState(drafts);
  return (
    <Dialog title="Recent work" close={close}>
      <p class="hint">Whatever you change is kept in this browser.{listed.length ? "" : " There is nothing yet."}</p>
      <ul class="recent">
        {listed.map((draft) => {
          const name = (draft.question.name || draft.question.text).slice(0, 60);
          const when = new Date(draft.saved).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
          const reopen = () => {
            open(draft);
            close();
          };
          const remove = () => {
            if (confirm(`Delete "${name}" from this browser?`)) discard(draft);
            setListed(drafts());
          };
          return (
            <li key={draft.id}>
              <Act act={reopen}>
                <b>{name}</b>
                <small>
                  {WAY_NAMES[draft.question.way]} · {when}
                </small>
              </Act>
              <Remove label={`Delete ${name}`} act={remove} />
            </li>
          );
        })}
      </ul>
    </Dialog>
  );
}

function Dialog({ title, close, children }: { title: string; close: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={close} aria-label={title}>
      <div class="group-head">
        <h2 class="title">{title}</h2>
        <Remove label="Close" act={() => dialog.current?.close()} />
      </div>
      {children}
    </dialog>
  );
}
