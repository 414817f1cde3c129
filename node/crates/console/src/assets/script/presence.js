// Tells the Node that this case is open, and shows who else has it open and whether anything has happened to it.

import { all, one, setting } from "./dom.js";
import { isWriting, saveAll } from "./drafts.js";
import { show, warn } from "./notices.js";
import { fetchAgain, refresh } from "./posting.js";
import { inTurn } from "./requests.js";

/** The newest event that the user has been told of. */
let told = 0;

/** @type {(doing: string) => [string, URLSearchParams]} */
const announcement = (doing) => [`/cases/${one(".case")?.id}/presence`, new URLSearchParams({ doing })];

/** @type {() => Promise<void>} */
async function showWhatIsNew() {
  await saveAll();
  const page = await fetchAgain();
  if (!page) return;
  refresh(page);
  show([]);
  one(".letter.new")?.scrollIntoView({ block: "center" });
}

/** A button acts only on what the user has seen, so only routine changes are shown unasked. */
/** @type {() => Promise<void>} */
async function lookAgain() {
  const page = await fetchAgain();
  const news = page && one(".case", page)?.dataset.news;
  if (!page) return;
  if (!news) return refresh(page);
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Show it" });
  button.addEventListener("click", () => inTurn(showWhatIsNew));
  warn(`Since you opened this, ${news[0]?.toLowerCase()}${news.slice(1)}. `, button);
}

/** @type {(doing: string) => Promise<void>} */
async function announce(doing) {
  const [url, body] = announcement(doing);
  const answer = await fetch(url, { method: "POST", body });
  if (!answer.ok) return;
  /** @type {{viewers: string, seen: number}} */
  const { viewers, seen } = await answer.json();
  for (const it of all("[data-viewers]")) if (it.textContent !== viewers) it.textContent = viewers;
  await inTurn(async () => {
    const shown = one(".case")?.dataset.seen;
    if (!shown || seen <= Math.max(told, Number(shown))) return;
    told = seen;
    await lookAgain();
  });
}

/** @type {() => void} */
export function startPresence() {
  if (!one(".case")) return;
  const seconds = setting("presence");
  const beat = () => !document.hidden && announce(isWriting(setting("poll")) ? "writing" : "looking").catch(() => {});
  announce("arriving").catch(() => {});
  setInterval(beat, seconds * 1000);
  addEventListener("pagehide", () => navigator.sendBeacon(...announcement("leaving")));
}
