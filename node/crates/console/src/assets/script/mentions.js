// Completes a colleague's name after an @ in a note.

import { all, around, one } from "./dom.js";

const PARTIAL_NAME = /(?<=(?:^|[\s(])@)[^\s,;]*$/;

/** @type {(event: Event) => {box: HTMLTextAreaElement, list: HTMLElement} | undefined} */
function partsOf(event) {
  const form = around(event, "#note");
  const box = form?.querySelector("textarea");
  const list = form && one(".suggestions", form);
  return box && list ? { box, list } : undefined;
}

/** @type {(box: HTMLTextAreaElement) => string | undefined} */
const partialName = (box) => PARTIAL_NAME.exec(box.value.slice(0, box.selectionStart))?.[0];

/** @type {(list: HTMLElement, chosen: HTMLElement | undefined) => void} */
function choose(list, chosen) {
  for (const option of all("li", list)) option.ariaSelected = String(option === chosen);
  list.hidden = !chosen;
}

/** @type {(box: HTMLTextAreaElement, list: HTMLElement) => void} */
function suggest(box, list) {
  const typed = partialName(box)?.toLowerCase();
  for (const option of all("li", list)) option.hidden = typed === undefined || !option.textContent.startsWith(typed);
  choose(list, one("li:not([hidden])", list));
}

/** @type {(box: HTMLTextAreaElement, option: HTMLElement) => void} */
function complete(box, option) {
  box.focus();
  box.setSelectionRange(box.selectionStart - (partialName(box)?.length ?? 0), box.selectionStart);
  document.execCommand("insertText", false, `${option.dataset.name} `);
}

/** @type {(event: KeyboardEvent) => void} */
function pressKey(event) {
  const { box, list } = partsOf(event) ?? {};
  if (!box || !list || list.hidden || event.isComposing) return;
  if (event.ctrlKey || event.metaKey) return choose(list, undefined);
  const options = all("li:not([hidden])", list);
  const place = options.findIndex((option) => option.ariaSelected === "true");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) choose(list, options.at((place + step) % options.length));
  else if (event.key === "Escape") choose(list, undefined);
  else if (["Enter", "Tab"].includes(event.key) && options[place]) complete(box, options[place]);
  else return;
  event.preventDefault();
}

/** @type {() => void} */
export function startMentions() {
  document.addEventListener("keydown", pressKey);
  document.addEventListener("input", (event) => {
    const parts = partsOf(event);
    if (parts) suggest(parts.box, parts.list);
  });
  document.addEventListener("mousedown", (event) => {
    const parts = partsOf(event);
    const option = around(event, ".suggestions li");
    if (!parts || !option) return;
    event.preventDefault();
    complete(parts.box, option);
  });
}
