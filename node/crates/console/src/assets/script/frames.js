// Gives the frame around a sender's HTML the height of what is in it.

import { onEachPage } from "./dom.js";

/** A message could otherwise make the page as long as it likes. */
const MOST_SCREENS = 20;
const BODY_MARGINS = 24;

/** @type {(frame: HTMLIFrameElement) => void} */
function fit(frame) {
  const page = frame.contentDocument;
  if (!page?.body?.hasChildNodes()) return;
  const measure = () => {
    frame.style.height = `${Math.min(page.documentElement.offsetHeight + BODY_MARGINS, MOST_SCREENS * innerHeight)}px`;
  };
  measure();
  page.addEventListener("toggle", measure, true);
}

/** @type {() => void} */
export function startFrames() {
  onEachPage(() => document.querySelectorAll("iframe").forEach(fit));
  document.addEventListener("load", ({ target }) => target instanceof HTMLIFrameElement && fit(target), true);
}
