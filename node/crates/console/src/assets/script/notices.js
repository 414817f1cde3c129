// Says what was done. A notice stays until the next one, or until it is dismissed.

import { all, around, one } from "./dom.js";

/** @type {() => void} */
function present() {
  const notices = one("#notices");
  if (!notices) return;
  // With the page kept where it was, a short notice is put where the eye can find it.
  const large = "input:not([type=hidden]), textarea, pre, table, details, .card";
  const isLong = Boolean(one(large, notices) ?? one(".finding"));
  notices.classList.toggle("floating", !isLong);
  if (isLong && notices.hasChildNodes()) scrollTo(0, 0);
  for (const notice of all(":scope > .notice", notices)) {
    const dismiss = Object.assign(document.createElement("button"), { type: "button", className: "link dismiss" });
    dismiss.ariaLabel = "Dismiss";
    // A screen reader tells of a change to a region, and not of a region that is new.
    setTimeout(() => notice.append(dismiss));
  }
}

/** @type {(content: Node[]) => void} */
export function show(content) {
  one("#notices")?.replaceChildren(...content);
  present();
}

/** @type {(words: string, ...more: Node[]) => void} */
export function warn(words, ...more) {
  const notice = Object.assign(document.createElement("div"), { className: "notice warn", role: "alert" });
  notice.append(words, ...more);
  show([notice]);
}

/** Takes the focus from a button, so that a second Enter does not press it again. @type {() => void} */
export function takeFocus() {
  one("#notices")?.setAttribute("tabindex", "-1");
  one("#notices")?.focus({ preventScroll: true });
}

/** Removes each Undo when its time is up. @type {() => void} */
export function timeUndos() {
  for (const form of all("[data-seconds]")) setTimeout(() => form.remove(), Number(form.dataset.seconds) * 1000);
}

/** @type {() => void} */
export function startNotices() {
  present();
  document.addEventListener("click", (event) => around(event, ".dismiss") && event.detail < 2 && show([]));
}
