// The forms that set a desk up. The Node draws them, so this only asks for them again and moves the focus.

import { all, around, one, visible } from "./dom.js";

/** The list to which a row is being added, such as `if.2`. */
let growing = "";

/** @type {() => void} */
function focusNewRow() {
  const isInIt = (/** @type {HTMLElement} */ row) => row.dataset.row?.replace(/\.\d+$/, "") === growing;
  const row = all("[data-row]").findLast(isInIt);
  if (row) (visible("input, textarea", row) ?? visible("select, button", row))?.focus();
  growing = "";
}

/** @type {(button: HTMLElement) => void} */
function insertPlaceholder(button) {
  const box = button.closest(".wording")?.querySelector("textarea");
  box?.setRangeText(button.textContent, box.selectionStart, box.selectionEnd, "end");
  box?.focus();
}

/** @type {() => void} */
export function startSetup() {
  document.addEventListener("change", (event) => {
    const form = around(event, "[data-reshapes]")?.closest("form");
    const update = form && one("[data-update]", form);
    if (update) form.requestSubmit(update);
  });
  document.addEventListener("click", (event) => {
    const placeholder = around(event, "[data-insert]");
    if (placeholder) insertPlaceholder(placeholder);
  });
  document.addEventListener("submit", ({ submitter }) => {
    const [verb, list] = (submitter?.getAttribute("value") ?? "").split(":");
    growing = verb === "add" ? (list ?? "") : "";
  });
  document.addEventListener("posted", () => {
    if (growing) focusNewRow();
    else visible(".fault")?.scrollIntoView({ block: "center" });
  });
}
