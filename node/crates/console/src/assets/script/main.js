// The console's script. Every page works without it.

import { startCompletion } from "./completion.js";
import { startDrafts, mayHaveMissedASave } from "./drafts.js";
import { setting } from "./dom.js";
import { startEditors } from "./editor.js";
import { startFrames } from "./frames.js";
import { startKeys } from "./keys.js";
import { startLists } from "./lists.js";
import { startMentions } from "./mentions.js";
import { startNotices } from "./notices.js";
import { fetchAgain, refresh, startPosting } from "./posting.js";
import { startPresence } from "./presence.js";
import { inTurn } from "./requests.js";
import { startSetup } from "./setup.js";
import { startSource } from "./source.js";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `mailda_zone=${zone}; Path=/; Max-Age=31536000; SameSite=Lax`;

/** @type {() => Promise<void>} */
async function showLateSave() {
  const page = await fetchAgain();
  if (page && !page.querySelector("[data-news]")) refresh(page);
}

if (document.body.classList.contains("desk")) {
  document.documentElement.classList.add("scripted");
  // An editor and a list of names each see a key or an input before those that act on what they make of it.
  startEditors();
  startMentions();
  startDrafts();
  startKeys();
  startNotices();
  startPosting();
  startLists();
  startPresence();
  startFrames();
  startSource();
  startCompletion();
  startSetup();
  if (mayHaveMissedASave()) setTimeout(() => inTurn(showLateSave), setting("autosave"));
}
