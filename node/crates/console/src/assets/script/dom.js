// Finding things on the page, with their types.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
export const all = (selector, within = document) =>
  [...within.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);

/** @type {(selector: string, within?: ParentNode) => HTMLElement | undefined} */
export const one = (selector, within) => all(selector, within)[0];

/** @type {(selector: string, within?: ParentNode) => HTMLElement | undefined} */
export const visible = (selector, within) => all(selector, within).find((it) => it.checkVisibility());

/** @type {(selector: string, within?: ParentNode) => Field[]} */
export const fields = (selector, within) =>
  all(selector, within).filter(
    (it) => it instanceof HTMLInputElement || it instanceof HTMLTextAreaElement || it instanceof HTMLSelectElement,
  );

/** @type {(name: string, within?: ParentNode) => Field | undefined} */
export const field = (name, within) => fields(`[name="${name}"]`, within)[0];

/** @type {(name: string, value: string, within?: ParentNode) => void} */
export function setField(name, value, within) {
  for (const found of fields(`[name="${name}"]`, within)) found.value = value;
}

/** The element that an event happened in or under. @type {(event: Event, selector: string) => HTMLElement | null} */
export const around = ({ target }, selector) => (target instanceof Element ? target.closest(selector) : null);

/** A value from a receipt, which the page carries. @type {(name: string) => number} */
export const setting = (name) => Number(document.body.dataset[name]);

/** Whether the user has changed a field from what the Node gave it. @type {(field: Field) => boolean} */
export function isEdited(field) {
  if (field instanceof HTMLSelectElement) {
    return (
      field.selectedIndex !==
      Math.max(
        0,
        [...field.options].findIndex((option) => option.defaultSelected),
      )
    );
  }
  if (field instanceof HTMLInputElement && ["checkbox", "radio"].includes(field.type)) {
    return field.checked !== field.defaultChecked;
  }
  return field.value !== field.defaultValue;
}

/** Runs `prepare` now, and whenever the page has been updated in place. @type {(prepare: () => void) => void} */
export function onEachPage(prepare) {
  prepare();
  document.addEventListener("updated", prepare);
}
