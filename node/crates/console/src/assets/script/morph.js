// Makes the page like one that the Node has just sent, and keeps each element that is still wanted. So the focus, the
// scroll and what has been typed all stay.

/** Says whether it has dealt with the element itself. @typedef {(live: Element, fresh: Element) => boolean} Handler */

/** Whether the Node last sent each `<details>` open. @type {WeakMap<Element, boolean>} */
const wasSentOpen = new WeakMap();

/** @type {() => void} */
export function noteWhatIsOpen() {
  for (const it of document.querySelectorAll("details")) if (!wasSentOpen.has(it)) wasSentOpen.set(it, it.open);
}

/** @type {(node: Node) => string | null} */
const idOf = (node) => (node instanceof Element ? node.getAttribute("id") : null);

/** A button that would do something else is another button, and must not inherit the focus. */
/** @type {(node: Node) => string} */
function kindOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const action = node instanceof HTMLButtonElement ? node.value : "";
  return [node.nodeName, node.classList[0], node.getAttribute("name"), action].join(" ");
}

/** The first node from `start` on that can stand for `wanted`. */
/** @type {(start: Node | null, wanted: Node) => Node | null} */
function match(start, wanted) {
  const id = idOf(wanted);
  for (let node = start; node; node = node.nextSibling) {
    if (id ? idOf(node) === id && node.nodeName === wanted.nodeName : !idOf(node) && kindOf(node) === kindOf(wanted)) {
      return node;
    }
    if (!id && (idOf(node) || !(wanted instanceof Element))) return null;
  }
  return null;
}

/** @type {(live: Element, fresh: Element, handle: Handler) => void} */
export function morphChildren(live, fresh, handle) {
  const wantedIds = new Set([...fresh.children].map(idOf));
  for (const child of Array.from(live.children)) if (idOf(child) && !wantedIds.has(idOf(child))) child.remove();
  /** @type {Node | null} */
  let next = live.firstChild;
  for (const wanted of Array.from(fresh.childNodes)) {
    const found = match(next, wanted);
    while (found && next && next !== found && !idOf(next)) {
      const passed = next;
      next = next.nextSibling;
      live.removeChild(passed);
    }
    if (found && found === next) next = next.nextSibling;
    else live.insertBefore(found ?? wanted, next);
    if (found) morph(found, wanted, handle);
  }
  while (next) {
    const passed = next;
    next = next.nextSibling;
    live.removeChild(passed);
  }
}

/** @type {(live: Node, fresh: Node, handle: Handler) => void} */
export function morph(live, fresh, handle) {
  if (!(live instanceof Element && fresh instanceof Element)) {
    if (live.nodeValue !== fresh.nodeValue) live.nodeValue = fresh.nodeValue;
  } else if (!handle(live, fresh)) {
    copyAttributes(live, fresh);
    morphChildren(live, fresh, handle);
  }
}

/** @type {(live: Element, fresh: Element) => void} */
function copyAttributes(live, fresh) {
  // The user opens and closes these, and the Node overrules them only when it has changed its mind.
  const keepsOpenness = live instanceof HTMLDetailsElement && wasSentOpen.get(live) === fresh.hasAttribute("open");
  wasSentOpen.set(live, fresh.hasAttribute("open"));
  for (const name of new Set([...live.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "style" || (name === "open" && keepsOpenness) || value === live.getAttribute(name)) continue;
    if (value === null) live.removeAttribute(name);
    else live.setAttribute(name, value);
  }
}
