// Posts a form, and updates the page in place with what the Node answers.

import { all, around, field, fields, isEdited, one, setField, visible } from "./dom.js";
import { beginNextNote, focusText, openDrafts, reconcile, saveAll, takeRevision } from "./drafts.js";
import { morph, noteWhatIsOpen } from "./morph.js";
import { show, takeFocus, timeUndos, warn } from "./notices.js";
import { inTurn, parse } from "./requests.js";

const CONFLICT = 409;

/** The forms whose post has not been answered. @type {Set<HTMLFormElement>} */
const waiting = new Set();

/** `posted` is the form that the page answers. @type {(page: Document, posted?: HTMLFormElement) => void} */
function update(page, posted) {
  /** @type {import("./morph.js").Handler} */
  const handle = (live, fresh) => {
    if (live.matches("#notices, [data-counted]")) return true;
    if (!(live instanceof HTMLFormElement && fresh instanceof HTMLFormElement)) return false;
    if (live.matches("[data-draft]")) {
      reconcile(live, fresh);
      return true;
    }
    // A form that is half filled in goes on saying what it was filled in against.
    const isKept = live !== posted && !live.matches(".selecting") && fields("*", live).some(isEdited);
    if (isKept && live.closest(".case")) setField("seen", field("seen", fresh)?.value ?? "", live);
    return isKept;
  };
  document.title = page.title;
  morph(document.body, page.body, handle);
  document.dispatchEvent(new Event("updated"));
  noteWhatIsOpen();
  for (const form of all("[data-had-focus]")) {
    delete form.dataset.hadFocus;
    focusText(form);
  }
}

/** The page as it is now, with what has come since this one marked as new. @type {() => Promise<Document | null>} */
export async function fetchAgain() {
  const url = new URL(location.href);
  url.searchParams.set("seen", one(".case")?.dataset.seen ?? "");
  for (const id of openDrafts()) url.searchParams.append("open", id);
  const answer = await fetch(url, { redirect: "manual" });
  return answer.ok ? parse(answer) : null;
}

/** Updates the page and leaves its notice. @type {(page: Document) => void} */
export function refresh(page) {
  update(page);
  timeUndos();
}

/** @type {(form: HTMLFormElement) => Map<import("./dom.js").Field, string>} */
const valuesOf = (form) => new Map(fields(":not([type=hidden])", form).map((it) => [it, it.value]));

/** Gives a used form the Node's values, except where the user has typed on since it was posted. */
/** @type {(form: HTMLFormElement, posted: Map<import("./dom.js").Field, string>, now: typeof posted) => void} */
function reset(form, posted, now) {
  form.reset();
  for (const [it, value] of now) if (posted.has(it) && posted.get(it) !== value) it.value = value;
}

/** Says whether it was done. @type {(form: HTMLFormElement, data: FormData) => Promise<boolean>} */
async function post(form, data) {
  const posted = valuesOf(form);
  for (const id of openDrafts()) data.append("open", id);
  const answer = await fetch(location.href, { method: "POST", body: data });
  const place = new URL(answer.url);
  if (answer.redirected && !(place.pathname === location.pathname && one(".case"))) {
    document.dispatchEvent(new Event("used"));
    location.assign(place);
    // The page stays as it is until the next has loaded.
    return new Promise(() => {});
  }
  const page = await parse(answer);
  if (!page.body.classList.contains("desk")) {
    const notice = one(".notice", page);
    if (notice) show([notice]);
    else warn("Mailda did not answer properly, so this may not have been done. Your text is still here.");
    return false;
  }
  const notices = [...(one("#notices", page)?.childNodes ?? [])];
  const now = valuesOf(form);
  form.inert = false;
  update(page, form);
  show(notices);
  timeUndos();
  if (answer.redirected) history.replaceState(null, "", place);
  if (!form.matches("[data-draft]") && (answer.ok || form.matches(".selecting"))) reset(form, posted, now);
  if (answer.ok) all("details.menu[open], .drawer[open]").forEach((it) => closeIfUsed(it, form));
  document.dispatchEvent(new Event("posted"));
  moveFocus(form, answer, place);
  return answer.ok;
}

/** @type {(details: HTMLElement, form: HTMLFormElement) => void} */
function closeIfUsed(details, form) {
  if (details.matches(".menu") || (details.contains(form) && !form.matches("[data-saved]")))
    details.removeAttribute("open");
}

/** @type {(form: HTMLFormElement, answer: Response, place: URL) => void} */
function moveFocus(form, answer, place) {
  const draft = answer.redirected && place.searchParams.get("draft");
  const wanted = one("#notices [data-focus]")?.getAttribute("href");
  if (answer.status === CONFLICT || form.matches(".selecting")) takeFocus();
  else if (draft) focusText(all("[data-draft]").find((it) => field("draft", it)?.value === draft));
  else if (wanted) focusText(one(wanted)?.closest("form") ?? undefined);
  else if (!answer.ok && form.matches("[data-draft]")) takeFocus();
  else if (document.activeElement === document.body) one("#content")?.focus({ preventScroll: true });
  visible(".letter.new")?.scrollIntoView({ block: "center" });
}

/** @type {(form: HTMLFormElement, button: HTMLElement | null) => void} */
function submit(form, button) {
  const verb = button?.getAttribute("value") ?? "";
  const isDraft = form.matches("[data-draft]");
  const isNote = isDraft && field("kind", form)?.value === "note" && verb === "send";
  if (isNote ? waiting.has(form) && !field("body", form)?.value : waiting.has(form)) return;
  // A draft is read when its turn comes, since a save that is under way may give it another id.
  let data = isNote ? takeRevision(form) : isDraft ? null : new FormData(form, button);
  const putBack = isNote ? beginNextNote(form) : null;
  form.inert = isDraft && !isNote;
  waiting.add(form);
  document.documentElement.ariaBusy = "true";
  inTurn(async () => {
    let isDone = false;
    try {
      const isUnsaved = (await saveAll()).includes(form) && !isNote;
      data ??= takeRevision(form);
      if (isDraft) data.set("do", verb);
      if (!isUnsaved) isDone = await post(form, data);
      else if (!one("#notices .notice:not(.good)"))
        warn("Mailda could not be reached, so nothing was sent. Your text is still here.");
    } catch {
      warn(
        "Mailda could not be reached, so this may not have been done. Your text is still here, and is sent only once.",
      );
    }
    if (!isDone) putBack?.();
    form.inert = false;
    waiting.delete(form);
    document.documentElement.ariaBusy = waiting.size ? "true" : null;
  });
}

/** @type {() => void} */
export function startPosting() {
  noteWhatIsOpen();
  timeUndos();
  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (submitter?.id === "sign-out") sessionStorage.clear();
    if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
    if (form.matches("[data-plain]") || submitter?.matches("[data-plain]")) return;
    event.preventDefault();
    if (!submitter?.matches("[data-default]")) submit(form, submitter);
  });
  document.addEventListener("click", (event) => {
    // The second half of a double click may land on a page that the first has changed.
    if (event.detail > 1 && around(event, "button[name=do], summary.button")) event.preventDefault();
    const inside = around(event, "details.menu");
    for (const menu of all("details.menu[open]")) if (menu !== inside) menu.removeAttribute("open");
    // What is typed next is meant for the drawer's field.
    const drawer = around(event, ".drawer:not([open]) > summary")?.parentElement;
    if (drawer)
      setTimeout(() =>
        one("[data-draft]", drawer) ? focusText(one("form", drawer)) : visible("input", drawer)?.focus(),
      );
  });
}
