// @ts-check
// Smooths what already works without it: posts forms in place, keeps typed text, counts, and keys.

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) =>
  [...within.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);
/** @type {(selector: string) => HTMLElement | undefined} */
const visible = (selector) => all(selector).find((it) => it.offsetParent);
/** @type {(selector: string, within?: ParentNode) => Field[]} */
const fields = (selector, within) =>
  all(selector, within).filter((it) => it instanceof HTMLInputElement || it instanceof HTMLTextAreaElement);

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `mailda_zone=${zone}; Path=/; Max-Age=31536000; SameSite=Lax`;

// Typed text is kept for as long as the tab, with what the page showed when it was typed.

/** @type {() => string} */
const draftKey = () =>
  `draft ${document.body.dataset.user} ${all("[data-case]")[0]?.dataset.case ?? location.pathname + location.search}`;
const KEPT = "[data-keep], [name=seen], [name=parent]";

/** @type {(isFromServer?: boolean) => void} */
function keepDraft(isFromServer = false) {
  const isTyped = fields("textarea[data-keep]").some(
    (it) => it.value !== it.defaultValue || (isFromServer && it.value && (it.id || it.offsetParent)),
  );
  const kept = fields(KEPT).filter((it) => !(it instanceof HTMLInputElement && it.type === "radio") || it.checked);
  if (isTyped) sessionStorage.setItem(draftKey(), JSON.stringify(kept.map((it) => [it.name, it.value])));
  else sessionStorage.removeItem(draftKey());
}

/** @type {() => void} */
function restoreDraft() {
  /** @type {Map<string, string>} */
  const draft = new Map(JSON.parse(sessionStorage.getItem(draftKey()) ?? "[]"));
  if (draft.has("parent")) {
    all("#composer")[0]?.append(Object.assign(document.createElement("input"), { type: "hidden", name: "parent" }));
  }
  for (const field of fields(KEPT).filter((it) => draft.has(it.name))) {
    const value = draft.get(field.name) ?? "";
    if (field instanceof HTMLInputElement && field.type === "radio") field.checked = field.value === value;
    else if (field.value !== value) {
      field.value = value;
      field.closest("details")?.setAttribute("open", "");
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }
  if (draft.has("parent")) fields("[name=answered]").forEach((it) => (it.value = draft.get("parent") ?? ""));
  if (draft.size) keepDraft(true);
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.matches("[data-keep]")) return;
  keepDraft(hasPosted);
  if (target instanceof HTMLTextAreaElement && target.id === "source") {
    const [count, numbers] = [target.value.split("\n").length, target.previousElementSibling];
    if (numbers && target.rows !== count + 2) {
      numbers.textContent = Array.from({ length: count }, (_, line) => line + 1).join("\n");
    }
    target.rows = count + 2;
  }
});

// A form is posted in place, so that the scroll, the focus and any chosen files stay.

let hasPosted = false;

/** @type {(words: string | Node) => void} */
function warn(words) {
  const notice = Object.assign(document.createElement("div"), { className: "notice warn", role: "alert" });
  notice.append(words);
  all("#notices")[0]?.replaceChildren(typeof words === "string" ? notice : words);
  all("#notices")[0]?.classList.add("floating");
}

/** @type {(page: Document, keepsFiles: boolean) => void} */
function replacePage(page, keepsFiles) {
  const [focused, top, files] = [document.activeElement, scrollY, all("#files")[0]];
  const open = all("details[open][id]:not(.drawer)").map((it) => it.id);
  const same = focused?.id ? `#${CSS.escape(focused.id)}` : ["name", focused instanceof HTMLButtonElement && "value"]
    .map((key) =>
      key && focused?.hasAttribute(key) ? `[${key}="${CSS.escape(focused.getAttribute(key) ?? "")}"]` : "",
    )
    .join("");
  const sent = focused?.closest("[id]")?.id;
  document.title = page.title;
  document.body.replaceWith(page.body);
  hasPosted = true;
  open.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
  if (files && keepsFiles) all("#files")[0]?.replaceWith(files);
  prepare();
  const [notices] = all("#notices");
  const isLong = notices?.querySelector("button, input, pre, table, details") || all(".finding").length;
  if (!isLong) notices?.classList.add("floating");
  scrollTo(0, isLong ? 0 : top);
  const near = sent ? document.getElementById(sent)?.querySelector("summary") : null;
  const next = all("[data-focus]").length ? visible("#body") : (same && visible(same)) || near || all("#content")[0];
  next?.focus({ preventScroll: !all("[data-focus]").length });
  all(".letter.new")[0]?.scrollIntoView({ block: "center" });
  // A screen reader tells of a change to a region, and not of a region that is new.
  all("#notices > [role]").forEach((it) => setTimeout(() => it.append(" "), 100));
  keepDraft(true);
}

/** @type {(form: HTMLFormElement, button: HTMLElement | null) => Promise<void>} */
async function post(form, button) {
  const data = new FormData(form, button);
  if (!String(data.get("do")).startsWith("send")) data.delete("files");
  const bytes = data.getAll("files").reduce((sum, file) => sum + (file instanceof File ? file.size : 0), 0);
  if (bytes > Number(document.body.dataset.maxBytes)) {
    return warn("Those files are too large to mail. Send a link to them instead.");
  }
  const answer = await fetch(location.href, { method: "POST", body: data });
  if (answer.redirected) {
    sessionStorage.removeItem(draftKey());
    return location.assign(answer.url);
  }
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const lines = (/** @type {unknown} */ text) => String(text).replaceAll("\r", "");
  /** @type {(field: HTMLInputElement | HTMLTextAreaElement) => boolean} */
  const isChanged = (field) => data.has(field.name) && lines(data.get(field.name)) !== field.value;
  for (const field of fields("textarea[data-keep]").filter(isChanged)) {
    // It was typed in while the answer was on its way.
    page.getElementsByName(field.name)[0]?.replaceChildren(field.value);
  }
  const hasText = Boolean(page.querySelector("#body")?.textContent);
  if (page.body.classList.contains("desk")) replacePage(page, !data.has("files") || !answer.ok || hasText);
  else warn(page.querySelector(".notice") ?? "Mailda did not answer properly. Your text is still here.");
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (submitter?.id === "sign-out") sessionStorage.clear();
  if (!(form instanceof HTMLFormElement) || form.method !== "post" || !document.body.classList.contains("desk")) return;
  if (form.matches("[data-plain]") || submitter?.matches("[data-plain]")) return;
  event.preventDefault();
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  post(form, submitter)
    .catch(() => warn("Mailda could not be reached, so this may not have been done. Your text is still here."))
    .finally(() => (document.body.ariaBusy = null));
});

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof Element)) return;
  // The second half of a double click may land on a page that the first has changed.
  if (event.detail > 1 && target.closest("button[name=do], summary.button")) event.preventDefault();
  if (target.matches("[data-select-all]")) all(".pick input:not(:checked)").forEach((box) => box.click());
  if (!target.closest("#notices")) all("#notices.floating")[0]?.replaceChildren();
  all("details.menu[open]").filter((it) => !it.contains(target)).forEach((it) => it.removeAttribute("open"));
});

// Keys

/** @type {(step: number) => void} */
function moveInList(step) {
  const rows = all(".rows a, .waiting .tick input");
  rows[rows.findIndex((row) => row.closest("li, article")?.contains(document.activeElement)) + step]?.focus();
}

/** @type {(mode: string) => void} */
function write(mode) {
  const isEmptyNote = all("[value=note]:checked").length && !fields("#body")[0]?.value;
  if (mode === "note" || isEmptyNote) (all(`[name=mode][value=${mode}]`)[0] ?? all("[name=mode]")[0])?.click();
  visible("#body")?.focus();
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  "/": () => visible("#search")?.focus(),
  j: () => moveInList(1),
  k: () => moveInList(-1),
  x: () => document.activeElement?.closest("li, article")?.querySelector("input")?.click(),
  u: () => location.assign(sessionStorage.getItem("list") ?? "/"),
  c: () => visible("#new-message")?.click(),
  r: () => write("all"),
  n: () => write("note"),
  a: () => visible(".case [value=take]")?.click(),
  e: () => visible(".case [value=close]")?.click(),
};

// Someone who types a word with the focus in the wrong place means none of its letters as a key.
const WORD_MS = 1500;
let strayKeyAt = -Infinity;

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey, repeat, isComposing } = event;
  if (!(target instanceof HTMLElement) || isComposing) return;
  const isTyping = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  /** @type {(() => unknown) | undefined} */
  let action;
  if (key === "Enter" && (ctrlKey || metaKey) && target.id === "body") {
    action = () => visible(".composer .primary")?.click();
  } else if (key === "Enter" && target.dataset.enter) {
    action = () => visible(`button[value=${target.dataset.enter}]`)?.click();
  } else if (key === "Escape" && isTyping) {
    action = () => target.blur();
  } else if (!isTyping && !ctrlKey && !metaKey && !altKey && key.length === 1) {
    if (Object.hasOwn(KEYS, key) && event.timeStamp - strayKeyAt > WORD_MS) action = KEYS[key];
    else if (key !== " " || event.timeStamp - strayKeyAt <= WORD_MS) strayKeyAt = event.timeStamp;
  }
  if (!action) return;
  event.preventDefault();
  if (!repeat || "jk".includes(key)) action();
});

// Frames and counts

/** @type {(frame: HTMLIFrameElement) => void} */
function fit(frame) {
  const page = frame.contentDocument;
  const measure = () =>
    (frame.style.height = `${Math.min((page?.documentElement.offsetHeight ?? 0) + 24, 20 * innerHeight)}px`);
  if (!page?.body?.hasChildNodes()) return;
  measure();
  page.addEventListener("toggle", measure, true);
}

/** @type {() => void} */
function prepare() {
  all("[data-select-all]").forEach((it) => (it.hidden = false));
  all("[data-back]").forEach((it) => it.setAttribute("href", sessionStorage.getItem("list") ?? "/"));
  if (all(".selecting, .hits").length) sessionStorage.setItem("list", location.pathname + location.search);
  for (const frame of document.querySelectorAll("iframe")) {
    frame.addEventListener("load", () => fit(frame));
    fit(frame);
  }
}

/** @type {() => Promise<void>} */
async function recount() {
  const query = location.pathname === "/" ? location.search : "";
  const answer = document.hidden ? null : await fetch(`/menu${query}`, { redirect: "manual" });
  /** @type {[string, string][]} */
  const counts = answer?.ok ? await answer.json() : [];
  for (const [link, count] of counts) {
    all(`#menu [href="${CSS.escape(link)}"] .count`).forEach((it) => (it.textContent = count));
  }
}

if (document.body.dataset.poll) {
  prepare();
  restoreDraft();
  setInterval(() => recount().catch(() => {}), Number(document.body.dataset.poll) * 1000);
}
