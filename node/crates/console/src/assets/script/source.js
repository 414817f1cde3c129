// The editor of documents: its line numbers, and its text, which the tab keeps until it is saved.

import { field, one, setField } from "./dom.js";

/** @type {() => string} */
const key = () => `source ${document.body.dataset.user} ${location.pathname}${location.search}`;

/** @type {(box: HTMLTextAreaElement) => void} */
function numberLines(box) {
  const count = box.value.split("\n").length;
  box.previousElementSibling?.replaceChildren(Array.from({ length: count }, (_, line) => line + 1).join("\n"));
  box.rows = count + 2;
}

/** @type {() => void} */
export function startSource() {
  const box = one("#source");
  if (!(box instanceof HTMLTextAreaElement)) return;
  /** @type {{text: string, seen: string} | null} */
  const kept = JSON.parse(sessionStorage.getItem(key()) ?? "null");
  const notice = one("#unsaved");
  if (kept && kept.text !== box.value && notice) {
    box.value = kept.text;
    setField("seen", kept.seen);
    numberLines(box);
    notice.hidden = false;
    one("button", notice)?.addEventListener("click", () => {
      sessionStorage.removeItem(key());
      location.reload();
    });
  }
  const keep = () => {
    numberLines(box);
    sessionStorage.setItem(key(), JSON.stringify({ text: box.value, seen: field("seen")?.value ?? "" }));
  };
  box.addEventListener("input", keep);
  document.addEventListener("posted", keep);
  document.addEventListener("used", () => sessionStorage.removeItem(key()));
}
