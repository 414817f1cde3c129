// Formats a reply as it is typed. The browser's own editing commands do that, so its undo history works. What the form
// posts is still the box for Markdown, which this keeps up to date.

import { all, around, field, one, onEachPage } from "./dom.js";
import { toMarkdown } from "./markdown.js";

/** @type {Record<string, [string, string?]>} */
const COMMANDS = {
  bold: ["bold"],
  italic: ["italic"],
  bullets: ["insertUnorderedList"],
  numbers: ["insertOrderedList"],
  quote: ["formatBlock", "blockquote"],
};

/** What a line becomes if it begins so. @type {Record<string, string>} */
const LINE_STARTS = { "- ": "bullets", "* ": "bullets", "1. ": "numbers", "> ": "quote" };

/** Each has the marked words as its second group. @type {[RegExp, string][]} */
const EMPHASES = [
  [/(?<=^|\s)(\*\*)([^*\s](?:[^*]*[^*\s])?)\*\*$/, "bold"],
  [/(?<=^|\s)(\*)([^*\s](?:[^*]*[^*\s])?)\*$/, "italic"],
];

const WEB_ADDRESS = /^(https?:\/\/|mailto:|tel:)\S+$/i;

/** Where the caret last was in each editor. @type {WeakMap<HTMLElement, Range>} */
const carets = new WeakMap();
let isFormatting = false;

/** @type {() => Element | null} */
function elementAtCaret() {
  const node = getSelection()?.anchorNode;
  return node instanceof Element ? node : (node?.parentElement ?? null);
}

/** @type {() => void} */
function noteCaret() {
  const editor = elementAtCaret()?.closest("[data-editor]");
  const caret = editor && getSelection()?.getRangeAt(0);
  if (editor instanceof HTMLElement && caret) carets.set(editor, caret.cloneRange());
}

/** Puts the caret back where it was, or else at the end. @type {(editor: HTMLElement) => void} */
export function focusEditor(editor) {
  noteCaret();
  const caret = carets.get(editor);
  editor.focus();
  if (caret && editor.contains(caret.startContainer)) {
    getSelection()?.setBaseAndExtent(caret.startContainer, caret.startOffset, caret.endContainer, caret.endOffset);
  } else {
    getSelection()?.selectAllChildren(editor.lastElementChild ?? editor);
    getSelection()?.collapseToEnd();
  }
}

/** @type {(name: string) => void} */
function format(name) {
  const [command, value] = COMMANDS[name] ?? [""];
  if (name === "quote" && elementAtCaret()?.closest("blockquote")) leaveQuotation();
  else document.execCommand(command, false, value);
}

/** @type {() => void} */
function leaveQuotation() {
  document.execCommand("outdent");
  if (elementAtCaret()?.closest("blockquote")) document.execCommand("formatBlock", false, "div");
}

/** @type {() => void} */
function formatAsTyped() {
  const selection = getSelection();
  const text = selection?.anchorNode;
  if (!selection || !(text instanceof Text)) return;
  const end = selection.anchorOffset;
  const before = text.data.slice(0, end).replaceAll("\u00a0", " ");
  const block = LINE_STARTS[before];
  if (block && !text.previousSibling && text.parentElement?.matches("div, p") && !text.parentElement.closest("li")) {
    selection.setBaseAndExtent(text, 0, text, end);
    document.execCommand("delete");
    return format(block);
  }
  for (const [pattern, name] of EMPHASES) {
    const [whole, , words] = pattern.exec(before) ?? [];
    if (!whole || !words || document.queryCommandState(name)) continue;
    selection.setBaseAndExtent(text, end - whole.length, text, end);
    document.execCommand("delete");
    format(name);
    document.execCommand("insertText", false, words);
    return format(name);
  }
}

/** @type {(editor: HTMLElement, typed: string) => void} */
function link(editor, typed) {
  focusEditor(editor);
  if (!typed) return void document.execCommand("unlink");
  const url = WEB_ADDRESS.test(typed) ? typed : `${/^[^/]+@/.test(typed) ? "mailto:" : "https://"}${typed}`;
  if (!getSelection()?.isCollapsed) return void document.execCommand("createLink", false, url);
  const anchor = Object.assign(document.createElement("a"), { href: url, textContent: typed });
  document.execCommand("insertHTML", false, `${anchor.outerHTML}&nbsp;`);
}

/** @type {(form: HTMLElement, name: string) => void} */
function pressInToolbar(form, name) {
  const editor = one("[data-editor]", form);
  const asking = one("[data-link]", form);
  const address = asking?.querySelector("input");
  if (!editor || !asking || !address) return;
  asking.hidden = name !== "link";
  if (name === "link") {
    noteCaret();
    address.value = elementAtCaret()?.closest("a")?.href ?? "";
    address.focus();
  } else if (name === "apply-link") {
    link(editor, address.value.trim());
  } else {
    focusEditor(editor);
    format(name);
  }
}

/** @type {(editor: HTMLElement, source: string) => void} */
export function insertPicture(editor, source) {
  focusEditor(editor);
  document.execCommand("insertHTML", false, Object.assign(new Image(), { src: source, alt: "" }).outerHTML);
}

/** In the editor a blank line parts two paragraphs, as it does in any mail. @type {(editor: HTMLElement) => void} */
function open(editor) {
  for (const code of all("pre", editor)) code.innerText = code.textContent.trimEnd();
  for (const paragraph of all("p + p", editor)) {
    paragraph.before(Object.assign(document.createElement("div"), { innerHTML: "<br>" }));
  }
  if (!editor.firstElementChild) editor.innerHTML = "<div><br></div>";
  editor.contentEditable = "true";
  editor.hidden = false;
  const form = editor.closest("form") ?? editor;
  field("body", form)?.setAttribute("hidden", "");
  one(".toolbar", form)?.removeAttribute("hidden");
}

/** @type {(event: KeyboardEvent) => void} */
function pressKey(event) {
  const form = around(event, "form");
  if (!form || event.isComposing) return;
  const withControl = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
  const name = withControl ? { b: "bold", i: "italic", k: "link" }[event.key] : undefined;
  const quotation = elementAtCaret()?.closest("blockquote");
  if (around(event, "[data-link]") && event.key === "Enter") {
    pressInToolbar(form, "apply-link");
  } else if (!around(event, "[data-editor]")) {
    return;
  } else if (name) {
    pressInToolbar(form, name);
  } else if (event.key === "Enter" && !withControl && quotation && !elementAtCaret()?.textContent.trim()) {
    leaveQuotation();
  } else {
    return;
  }
  event.preventDefault();
}

/** Text from elsewhere comes without its formatting, which could hide words from the user. */
/** @type {(event: Event, editor: HTMLElement, text: string) => void} */
function insertPlainly(event, editor, text) {
  event.preventDefault();
  if (WEB_ADDRESS.test(text.trim())) link(editor, text.trim());
  else if (text) document.execCommand("insertText", false, text.replaceAll("\r\n", "\n"));
}

/** @type {() => void} */
export function startEditors() {
  document.execCommand("defaultParagraphSeparator", false, "div");
  onEachPage(() => all("[data-editor][hidden]").forEach(open));
  document.addEventListener("keydown", pressKey);
  document.addEventListener("selectionchange", noteCaret);
  document.addEventListener("input", (event) => {
    const editor = around(event, "[data-editor]");
    if (!editor || isFormatting) return;
    if (
      event instanceof InputEvent &&
      event.inputType === "insertText" &&
      !event.isComposing &&
      /^[ *]$/.test(event.data ?? "")
    ) {
      isFormatting = true;
      formatAsTyped();
      isFormatting = false;
    }
    const box = field("body", editor.closest("form") ?? editor);
    if (box) box.value = toMarkdown(editor);
  });
  // A press on a button would take the selection from the editor.
  document.addEventListener("mousedown", (event) => around(event, "[data-format]") && event.preventDefault());
  document.addEventListener("click", (event) => {
    const name = around(event, "[data-format]")?.dataset.format;
    const form = around(event, "form");
    if (name && form) pressInToolbar(form, name);
  });
  document.addEventListener("paste", (event) => {
    const editor = around(event, "[data-editor]");
    if (editor) insertPlainly(event, editor, event.clipboardData?.getData("text/plain") ?? "");
  });
  document.addEventListener("drop", (event) => {
    const editor = around(event, "[data-editor]");
    if (!editor || event.dataTransfer?.files.length) return;
    focusEditor(editor);
    insertPlainly(event, editor, event.dataTransfer?.getData("text/plain") ?? "");
  });
}
