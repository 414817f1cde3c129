// Completes keys and expressions in the editor of documents, with what the Node's language server would offer.

import { all, around, field, one } from "./dom.js";

/** @typedef {{label: string, text: string, about: string}} Item */

/** What the Node offered for the word that follows the text `start`. @type {{start: string, items: Item[]} | null} */
let offer = null;
let isAsking = false;

/** @type {(box: HTMLTextAreaElement) => string} */
const textBefore = (box) => box.value.slice(0, box.selectionStart);

/** What has been typed of the word that the offer is for. @type {(box: HTMLTextAreaElement) => string | undefined} */
function typedWord(box) {
  const before = textBefore(box);
  return offer && before.startsWith(offer.start) ? before.slice(offer.start.length) : undefined;
}

/** @type {(box: HTMLTextAreaElement) => Promise<void>} */
async function ask(box) {
  const before = textBefore(box);
  const after = box.value.slice(before.length);
  const body = new URLSearchParams({ do: "complete", before, after, format: field("format")?.value ?? "" });
  const answer = await fetch(location.href, { method: "POST", body });
  /** @type {{typed: string, items: Item[]}} */
  const { typed, items } = await answer.json();
  offer = { start: before.slice(0, before.length - typed.length), items };
}

/** @type {(item: Item) => HTMLElement} */
function optionOf({ label, text, about }) {
  const option = Object.assign(document.createElement("li"), { role: "option", ariaSelected: "false" });
  option.dataset.text = text;
  option.append(label, Object.assign(document.createElement("small"), { textContent: about }));
  return option;
}

/** @type {(box: HTMLTextAreaElement, list: HTMLElement) => void} */
function show(box, list) {
  const typed = typedWord(box);
  const fits = (/** @type {Item} */ { label }) =>
    typed !== undefined && label !== typed && (label.startsWith(typed) || label.includes(`.${typed}`));
  list.replaceChildren(...(offer?.items ?? []).filter(fits).map(optionOf));
  list.hidden = !list.hasChildNodes() || document.activeElement !== box;
  const lines = (offer?.start ?? "").split("\n");
  list.style.setProperty("--line-number", String(lines.length));
  list.style.setProperty("--column", String(lines.at(-1)?.length ?? 0));
}

/** @type {(box: HTMLTextAreaElement, list: HTMLElement) => Promise<void>} */
async function suggest(box, list) {
  const isSameWord = () => /^\w+$/.test(typedWord(box) ?? "");
  if (!isSameWord() && !isAsking) {
    isAsking = true;
    const asked = textBefore(box);
    await ask(box).catch(() => (offer = null));
    isAsking = false;
    if (offer && textBefore(box) !== asked && /[\w.]$/.test(textBefore(box))) return suggest(box, list);
  }
  show(box, list);
}

/** @type {(box: HTMLTextAreaElement, list: HTMLElement, option: HTMLElement) => void} */
function complete(box, list, option) {
  box.focus();
  box.setSelectionRange(box.selectionStart - (typedWord(box)?.length ?? 0), box.selectionStart);
  document.execCommand("insertText", false, option.dataset.text);
  list.hidden = true;
}

/** Enter takes only what the arrows have chosen, since it also ends a line. */
/** @type {(event: KeyboardEvent, box: HTMLTextAreaElement, list: HTMLElement) => void} */
function pressKey(event, box, list) {
  const options = list.hidden || event.isComposing ? [] : all("li", list);
  const place = options.findIndex((option) => option.ariaSelected === "true");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const taken = options[place] ?? (event.key === "Tab" ? options[0] : undefined);
  if (event.ctrlKey && event.key === " ") void suggest(box, list);
  else if (!options.length) return;
  else if (step) {
    const chosen = options.at(place < 0 ? Math.min(step, 0) : (place + step) % options.length);
    for (const option of options) option.ariaSelected = String(option === chosen);
    chosen?.scrollIntoView({ block: "nearest" });
  } else if (taken && ["Enter", "Tab"].includes(event.key)) complete(box, list, taken);
  else {
    list.hidden = event.key === "Escape" || event.key.startsWith("Arrow");
    return;
  }
  event.preventDefault();
}

/** @type {() => void} */
export function startCompletion() {
  const box = one("#source");
  const list = one("#completions");
  if (!(box instanceof HTMLTextAreaElement) || !list) return;
  box.addEventListener("keydown", (event) => pressKey(event, box, list));
  box.addEventListener("input", (event) => {
    list.hidden = true;
    if (event instanceof InputEvent && /^[\w.]$/.test(event.data ?? "")) void suggest(box, list);
  });
  for (const leaving of ["blur", "click"]) box.addEventListener(leaving, () => (list.hidden = true));
  list.addEventListener("mousedown", (event) => {
    const option = around(event, "li");
    event.preventDefault();
    if (option) complete(box, list, option);
  });
}
