// Saves each form for writing to the Node as it is typed in. The Node's copy is the draft: the browser keeps none.

import { all, around, field, fields, one, setField, setting } from "./dom.js";
import { focusEditor, insertPicture } from "./editor.js";
import { show, warn } from "./notices.js";
import { inTurn, parse } from "./requests.js";

/** What a form has that the Node has not yet. @typedef {{files: File[], pictures: File[]}} Unsaved */

const PICTURE = /^image\/(gif|jpeg|png|webp)$/;
/** What differs between two forms that would send the same. */
const BOOKKEEPING = ["draft", "revision", "seen", "list", "files"];
/** Set while a page that was left may still be saving. */
const LATE_SAVE = "late save";

/** @type {Map<HTMLFormElement, Unsaved>} */
const unsaved = new Map();
let timer = 0;
let lastChange = -Infinity;
let hasFailed = false;
/** The form whose save is under way. @type {[HTMLFormElement, Unsaved] | undefined} */
let saving;

/** @type {(form: HTMLElement) => string} */
const idOf = (form) => field("draft", form)?.value ?? "";
/** @type {(form: HTMLElement) => number} */
const revisionOf = (form) => Number(field("revision", form)?.value);
/** @type {(count: number) => string} */
const randomDigits = (count) => [...crypto.getRandomValues(new Uint8Array(count))].map((it) => it % 10).join("");

/** The drafts that the next page should show again. @type {() => string[]} */
export const openDrafts = () => all("[data-draft][data-saved]").map(idOf);

/** Whether the user has typed within so many seconds. @type {(seconds: number) => boolean} */
export const isWriting = (seconds) => performance.now() - lastChange < seconds * 1000;

/** @type {(form: HTMLElement, words: string) => void} */
const setStatus = (form, words) => one("[data-status]", form)?.replaceChildren(words);

/** @type {(form: HTMLFormElement) => Unsaved} */
function noteChange(form) {
  const waiting = unsaved.get(form) ?? { files: [], pictures: [] };
  unsaved.set(form, waiting);
  lastChange = performance.now();
  setStatus(form, "");
  clearTimeout(timer);
  timer = setTimeout(() => inTurn(saveAll), setting("autosave"));
  return waiting;
}

/** The form as it is to be posted now. Each post has a revision of its own. */
/** @type {(form: HTMLFormElement) => FormData} */
export function takeRevision(form) {
  const data = new FormData(form);
  data.delete("files");
  setField("revision", String(revisionOf(form) + 1), form);
  return data;
}

/** Says whether all went well. @type {(form: HTMLFormElement, waiting: Unsaved) => Promise<boolean>} */
async function save(form, { files, pictures }) {
  unsaved.delete(form);
  const id = idOf(form);
  const data = takeRevision(form);
  for (const file of [...files, ...pictures]) data.append("files", file);
  for (const picture of pictures) data.append("picture", picture.name);
  saving = [form, { files, pictures }];
  const answer = await fetch("/drafts", { method: "POST", body: data })
    .then(parse)
    .catch(() => null);
  saving = undefined;
  const saved = answer && one("[data-draft]", answer);
  const notices = answer ? all(".notice", answer) : [];
  if (notices.length) show(notices);
  hasFailed = !saved;
  if (idOf(form) !== id) return true;
  if (!saved) {
    const since = unsaved.get(form) ?? { files: [], pictures: [] };
    unsaved.set(form, { files: [...files, ...since.files], pictures: [...pictures, ...since.pictures] });
    // Or tries that all fail would count up past what another device has saved meanwhile.
    setField("revision", String(data.get("revision")), form);
    setStatus(form, "Not saved");
    return false;
  }
  adopt(form, saved);
  const editor = one("[data-editor]", form);
  for (const { name } of editor && !notices.length ? pictures : []) {
    insertPicture(
      /** @type {HTMLElement} */ (editor),
      `/drafts/${idOf(form)}/download?${new URLSearchParams({ name })}`,
    );
  }
  return !notices.length;
}

/** @type {(form: HTMLFormElement, saved: HTMLElement) => void} */
function adopt(form, saved) {
  const isSaved = saved.hasAttribute("data-saved");
  setField("draft", saved.dataset.draft ?? "", form);
  form.toggleAttribute("data-saved", isSaved);
  if (!unsaved.has(form)) setStatus(form, isSaved ? "Saved" : "");
  copyFromNode(form, saved);
  // A case's page finds its drafts by itself, unless its address asks for something else.
  if (location.pathname === "/compose" || /[?&](draft|parent)=/.test(location.search)) {
    history.replaceState(null, "", isSaved ? `?draft=${idOf(form)}` : location.search);
  }
}

/** @type {(live: HTMLElement, fresh: HTMLElement) => void} */
function copyFromNode(live, fresh) {
  for (const part of all("[data-from-node]", fresh)) {
    const old = one(`[data-from-node=${part.dataset.fromNode}]`, live);
    if (old && !old.isEqualNode(part)) old.replaceWith(part);
  }
}

/** Gives the forms that could not be saved whole. The caller has its turn. @type {() => Promise<HTMLFormElement[]>} */
export async function saveAll() {
  const failed = [];
  for (const [form, waiting] of Array.from(unsaved)) if (!(await save(form, waiting))) failed.push(form);
  return failed;
}

/** @type {(form: HTMLFormElement, given: File[], isInText: boolean) => void} */
function addFiles(form, given, isInText) {
  if (given.reduce((sum, file) => sum + file.size, 0) > setting("maxBytes")) {
    return warn("Those files are too large to mail. Send a link to them instead.");
  }
  const waiting = noteChange(form);
  for (const file of given) {
    const format = isInText && PICTURE.exec(file.type)?.[1];
    // Every pasted picture comes under the same name.
    if (format) waiting.pictures.push(new File([file], `picture-${randomDigits(6)}.${format}`, { type: file.type }));
    else waiting.files.push(file);
  }
  setStatus(form, "Uploading…");
  inTurn(saveAll);
}

/** Empties a note's form at once, so that what is typed next is the next note. Gives a way to put the text back. */
/** @type {(form: HTMLFormElement) => () => void} */
export function beginNextNote(form) {
  const id = idOf(form);
  const text = field("body", form)?.value ?? "";
  unsaved.delete(form);
  setField("draft", id.slice(0, -10) + randomDigits(10), form);
  setField("body", "", form);
  form.removeAttribute("data-saved");
  setStatus(form, "");
  return () => {
    const since = field("body", form)?.value;
    setField("body", since ? `${text}\n${since}` : text, form);
    if (!since) setField("draft", id, form);
    noteChange(form);
  };
}

/** @type {(form: HTMLFormElement) => string} */
const contentOf = (form) => JSON.stringify([...new FormData(form)].filter(([name]) => !BOOKKEEPING.includes(name)));

/** Keeps the user's form, unless it holds nothing unsaved and the Node's says something else. */
/** @type {(live: HTMLFormElement, fresh: HTMLFormElement) => void} */
export function reconcile(live, fresh) {
  const areBlank = !live.hasAttribute("data-saved") && !fresh.hasAttribute("data-saved");
  const isOutdated =
    idOf(live) === idOf(fresh)
      ? revisionOf(fresh) > revisionOf(live)
      : !areBlank || contentOf(live) !== contentOf(fresh);
  if (isOutdated && !unsaved.has(live)) {
    if (live.contains(document.activeElement)) fresh.dataset.hadFocus = "";
    return live.replaceWith(fresh);
  }
  setField("seen", field("seen", fresh)?.value ?? "", live);
  if (idOf(live) === idOf(fresh) || areBlank) copyFromNode(live, fresh);
}

/** Shows a form's tab, and puts the caret after its text. @type {(form: HTMLElement | undefined) => void} */
export function focusText(form) {
  if (!form) return;
  one(`[name=tab][value=${CSS.escape(form.getAttribute("id") ?? "")}]`)?.click();
  const editor = one("[data-editor]", form);
  const box = field("body", form);
  if (editor) return focusEditor(editor);
  box?.focus();
  if (box instanceof HTMLTextAreaElement) box.setSelectionRange(box.value.length, box.value.length);
}

/** Whether the page before this one was left with a save under way, which this one may not show. */
/** @type {() => boolean} */
export function mayHaveMissedASave() {
  const hasMissed = sessionStorage.getItem(LATE_SAVE) !== null;
  sessionStorage.removeItem(LATE_SAVE);
  return hasMissed;
}

/** Waits for all drafts to be saved before it goes. @type {(url: string) => void} */
export function leaveFor(url) {
  inTurn(saveAll).then(() => location.assign(url));
}

/** @type {(event: Event) => void} */
function saveOnLeaving(event) {
  for (const [form, { files, pictures }] of saving ? [saving, ...unsaved] : unsaved) {
    const isOnItsWay = navigator.sendBeacon("/drafts", takeRevision(form));
    sessionStorage.setItem(LATE_SAVE, "");
    if (location.pathname === "/compose") history.replaceState(null, "", `?draft=${idOf(form)}`);
    if (!isOnItsWay || hasFailed || files.length || pictures.length) event.preventDefault();
  }
}

/** @type {(event: Event) => HTMLFormElement | undefined} */
function formOf(event) {
  const form = around(event, "[data-draft]");
  return form instanceof HTMLFormElement ? form : undefined;
}

/** @type {(event: Event, given: FileList | undefined) => void} */
function receiveFiles(event, given) {
  const form = formOf(event);
  if (!form || !given?.length || !fields("[type=file]", form).length) return;
  event.preventDefault();
  addFiles(form, [...given], Boolean(around(event, "[data-editor]")));
}

/** @type {() => void} */
export function startDrafts() {
  document.addEventListener("input", (event) => {
    const form = formOf(event);
    const { target } = event;
    if (!form || around(event, "details.menu, [data-link]")) return;
    if (!(target instanceof HTMLInputElement && target.type === "file")) return void noteChange(form);
    addFiles(form, [...(target.files ?? [])], false);
    target.value = "";
  });
  // Office programs put a picture of what was copied beside its text.
  document.addEventListener("paste", (event) => {
    if (!event.clipboardData?.getData("text/plain")) receiveFiles(event, event.clipboardData?.files);
  });
  document.addEventListener("drop", (event) => receiveFiles(event, event.dataTransfer?.files));
  document.addEventListener("dragover", (event) => formOf(event) && event.preventDefault());
  document.addEventListener("visibilitychange", () => inTurn(saveAll));
  document.addEventListener("click", (event) => {
    const link = around(event, "a[href]:not([target])");
    const isPlainClick = !event.ctrlKey && !event.metaKey && !event.shiftKey;
    if (!(link instanceof HTMLAnchorElement) || !isPlainClick || link.isContentEditable) return;
    if (!unsaved.size && !saving) return;
    event.preventDefault();
    leaveFor(link.href);
  });
  const asked = new URLSearchParams(location.search).get("write");
  const form = all("[data-draft]").find((it) => it.getAttribute("id") === asked);
  // After the browser has gone to the fragment, which takes the focus.
  addEventListener("load", () =>
    form && field("to", form)?.value === "" ? field("to", form)?.focus() : focusText(form),
  );
  addEventListener("online", () => inTurn(saveAll));
  // Only the first can warn, and only the second comes in every browser.
  addEventListener("beforeunload", saveOnLeaving);
  addEventListener("pagehide", saveOnLeaving);
}
