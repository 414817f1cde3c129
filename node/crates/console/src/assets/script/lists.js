// Lists: what is ticked, the way back to one, and the counts in the menu.

import { all, around, one, onEachPage, setField, setting } from "./dom.js";
import { fetchAgain } from "./posting.js";

/** @type {() => HTMLInputElement[]} */
const boxes = () => all(".selecting [type=checkbox]").filter((it) => it instanceof HTMLInputElement);

/** This page, without what only a send has added to its address. @type {() => string} */
function here() {
  const url = new URL(location.href);
  for (const name of ["sent", "closed", "holder"]) url.searchParams.delete(name);
  return url.pathname + url.search;
}

/** @type {() => string} */
export const lastList = () => sessionStorage.getItem("list") ?? "/";

/** A box's value names the newest event of its case, so a tick does not come back once the case has changed. */
/** @type {() => void} */
function noteTicks() {
  const ticked = boxes()
    .filter((box) => box.checked)
    .map((box) => box.value);
  sessionStorage.setItem(`ticks ${here()}`, JSON.stringify(ticked));
  one("[data-selected]")?.replaceChildren(ticked.length ? `${ticked.length} selected` : "");
  one("[data-select-all]")?.replaceChildren(ticked.length === boxes().length ? "Select none" : "Select all");
}

/** @type {() => void} */
function restoreTicks() {
  /** @type {string[]} */
  const ticked = JSON.parse(sessionStorage.getItem(`ticks ${here()}`) ?? "[]");
  for (const box of boxes()) box.checked ||= ticked.includes(box.value);
  noteTicks();
}

/** @type {() => void} */
export function selectAll() {
  const isAnyLeft = boxes().some((box) => !box.checked);
  for (const box of boxes()) box.checked = isAnyLeft;
  noteTicks();
}

/** @type {() => Promise<void>} */
async function recount() {
  const answer = await fetch(`/menu${location.pathname === "/" ? location.search : ""}`, { redirect: "manual" });
  /** @type {[string, string][]} */
  const counts = answer.ok ? await answer.json() : [];
  for (const [link, count] of counts) one(`#menu [href="${CSS.escape(link)}"] .count`)?.replaceChildren(count);
}

/** The rows themselves stay, so that none moves under the pointer. @type {() => Promise<void>} */
async function showViewers() {
  const page = one("[data-viewers-of]") && (await fetchAgain());
  for (const fresh of page ? all("[data-viewers-of]", page) : []) {
    one(`[data-viewers-of=${fresh.dataset.viewersOf}]`)?.replaceChildren(fresh.textContent);
  }
}

/** @type {() => void} */
export function startLists() {
  if (one(".selecting, .hits")) sessionStorage.setItem("list", here());
  if (one(".selecting")) restoreTicks();
  onEachPage(() => {
    for (const link of all("[data-back]")) link.setAttribute("href", lastList());
    setField("list", new URL(lastList(), location.href).search);
  });
  document.addEventListener("posted", () => {
    for (const link of all("[data-back]")) link.setAttribute("href", lastList());
    noteTicks();
  });
  document.addEventListener("change", (event) => around(event, ".selecting") && noteTicks());
  document.addEventListener("click", (event) => around(event, "[data-select-all]") && selectAll());
  if (one("[data-counted]")) recount().catch(() => {});
  setInterval(() => document.hidden || Promise.all([recount(), showViewers()]).catch(() => {}), setting("poll") * 1000);
}
