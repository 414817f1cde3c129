// Keys. None sends, releases or rejects by itself, and whatever one does to a case has an Undo.

import { all, around, one, setting, visible } from "./dom.js";
import { focusText, leaveFor } from "./drafts.js";
import { lastList, selectAll } from "./lists.js";

/** @type {(step: number) => void} */
function moveInList(step) {
  const rows = all(".rows a, .waiting .tick input");
  rows[rows.findIndex((row) => row.closest("li, article")?.contains(document.activeElement)) + step]?.focus();
}

/** @type {Record<string, () => unknown>} */
const AT_ONCE = {
  "/": () => visible("#search")?.focus(),
  j: () => moveInList(1),
  k: () => moveInList(-1),
  x: () => document.activeElement?.closest("li, article")?.querySelector("input")?.click(),
  "*": selectAll,
  r: () => focusText(one("#reply")),
  n: () => focusText(one("#note")),
};

/** These act only if no other key follows, since they may be the first letter of a word. */
/** @type {Record<string, () => unknown>} */
const AFTER_A_PAUSE = {
  u: () => leaveFor(lastList()),
  c: () => visible("#new-message")?.click(),
  a: () => visible(".case [value=take]")?.click(),
  e: () => visible(".case [value=close]")?.click(),
  z: () => visible("#notices [value^=undo-]")?.click(),
  y: () => visible(".bulk [name=do]")?.focus(),
  d: () => visible(".bulk [name=reason]")?.focus(),
};

let strayKeyAt = -Infinity;
/** @type {number | undefined} */
let pending;

/** Someone who types a word with the focus in the wrong place means none of its letters as a key. */
/** @type {(event: KeyboardEvent) => (() => unknown) | undefined} */
function shortcut({ key, timeStamp }) {
  const isInAWord = pending !== undefined || timeStamp - strayKeyAt <= setting("word");
  const later = AFTER_A_PAUSE[key];
  clearTimeout(pending);
  pending = undefined;
  if (isInAWord || !(later ?? AT_ONCE[key])) {
    if (isInAWord || key !== " ") strayKeyAt = timeStamp;
    // A space in that word must not press the button that has the focus.
    return isInAWord ? () => {} : undefined;
  }
  const act = () => {
    pending = undefined;
    later?.();
  };
  return later ? () => (pending = setTimeout(act, setting("keyPause"))) : AT_ONCE[key];
}

/** @type {(summary: HTMLElement) => void} */
function closeMenu(summary) {
  summary.parentElement?.removeAttribute("open");
  summary.focus();
}

/** @type {(event: KeyboardEvent) => (() => unknown) | undefined} */
function actionFor(event) {
  const { key, ctrlKey, metaKey, altKey } = event;
  const box = around(event, "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])");
  const form = around(event, "form") ?? document;
  const pressed = box?.dataset.enter;
  if (key === "Enter" && (ctrlKey || metaKey)) {
    // Only the form that the caret is in, whichever tab is shown.
    return around(event, "[data-draft]") ? () => visible("button.primary", form)?.click() : undefined;
  }
  if (key === "Enter" && pressed) return () => one(`button[value="${CSS.escape(pressed)}"]`, form)?.click();
  const openMenu = key === "Escape" && one("details.menu[open] > summary");
  if (openMenu) return () => closeMenu(openMenu);
  if (key === "Escape" && box) return () => box.blur();
  return !box && !ctrlKey && !metaKey && !altKey && key.length === 1 ? shortcut(event) : undefined;
}

/** @type {() => void} */
export function startKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && around(event, "button")) return event.preventDefault();
    if (event.defaultPrevented || event.isComposing || (event.repeat && !"jk".includes(event.key))) return;
    const action = actionFor(event);
    if (action) event.preventDefault();
    action?.();
  });
}
