// Writes what the editor shows as Markdown, which is what the Node keeps and sends.

/** A stretch of one line that looks the same throughout. A picture has its Markdown already.
 * @typedef {{text: string, isPicture: boolean, isBold: boolean, isItalic: boolean, href: string}} Run */

const BLOCK = /^(DIV|P|H[1-6]|LI|PRE)$/;

/** @type {(text: string) => string} */
const escape = (text) => text.replace(/[\\*_[\]<>&!`]/g, "\\$&");

/** @type {(url: string) => string} */
const destination = (url) => `(<${url.replace(/[\\<>&]/g, "\\$&")}>)`;

/** @type {(node: Node, text: string, isPicture?: boolean) => Run} */
function run(node, text, isPicture = false) {
  const parent = /** @type {HTMLElement} */ (node.parentElement);
  const { fontWeight, fontStyle } = getComputedStyle(parent);
  // A hidden editor has styles too, but one that is not yet on the page has none.
  const isBold = fontWeight ? Number(fontWeight) >= 600 : Boolean(parent.closest("b, strong"));
  const href = parent.closest("a")?.getAttribute("href") ?? "";
  return { text, isPicture, isBold: isBold && !isPicture, isItalic: fontStyle === "italic" && !isPicture, href };
}

/** @type {(picture: HTMLImageElement) => string} */
function pictureOf(picture) {
  const url = new URL(picture.src);
  const name = url.origin === location.origin ? (url.searchParams.get("name") ?? "") : url.href;
  return `![${escape(picture.alt)}]${destination(name)}`;
}

/** @type {(runs: Run[]) => Run[]} */
function joined(runs) {
  /** @type {Run[]} */
  const longer = [];
  for (const next of runs) {
    const last = longer.at(-1);
    const looksAlike = last?.isBold === next.isBold && last.isItalic === next.isItalic && last.href === next.href;
    if (last && looksAlike && !last.isPicture && !next.isPicture) last.text += next.text;
    else longer.push({ ...next });
  }
  return longer;
}

/** @type {(run: Run, before: string, after: string) => string} */
function marked({ text, isPicture, isBold, isItalic, href }, before, after) {
  const words = text.trim();
  if (!words) return text;
  const lead = text.slice(0, text.indexOf(words));
  const trail = text.slice(lead.length + words.length);
  let written = isPicture ? words : escape(words);
  if (href) written = `[${written}]${destination(href)}`;
  // Asterisks count only around whole words, and tags count anywhere.
  const isWholeWords =
    !href &&
    /^[\p{L}\p{N}](.*[\p{L}\p{N}])?$/u.test(words) &&
    /(^|\s)$/.test(before + lead) &&
    /^(\s|$)/.test(trail + after);
  if (isItalic) written = isWholeWords ? `*${written}*` : `<i>${written}</i>`;
  if (isBold) written = isWholeWords ? `**${written}**` : `<b>${written}</b>`;
  return lead + written + trail;
}

/** @type {(runs: Run[]) => string} */
function lineOf(runs) {
  const parts = joined(runs);
  const written = parts.map((part, place) => marked(part, parts[place - 1]?.text ?? "", parts[place + 1]?.text ?? ""));
  return written
    .join("")
    .trimEnd()
    .replace(/^ +/, (indent) => "\u00a0".repeat(indent.length))
    .replace(/^[-+#=~]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

/** @type {(list: HTMLElement) => string[]} */
function itemsOf(list) {
  let number = list instanceof HTMLOListElement ? list.start : 0;
  let indent = "";
  return [...list.children].flatMap((item) => {
    // Browsers put a list straight inside another.
    if (item instanceof HTMLUListElement || item instanceof HTMLOListElement) {
      return itemsOf(item).map((line) => indent + line);
    }
    const marker = list instanceof HTMLOListElement ? `${number++}. ` : "- ";
    indent = " ".repeat(marker.length);
    return linesOf(item)
      .filter(Boolean)
      .map((line, place) => (place ? indent : marker) + line);
  });
}

/** @type {(container: Element) => string[]} */
function linesOf(container) {
  /** @type {string[]} */
  const lines = [];
  /** @type {Run[]} */
  let runs = [];
  const endLine = () => {
    lines.push(lineOf(runs));
    runs = [];
  };
  const endBlock = () => runs.length && endLine();

  /** @type {(node: Node) => void} */
  function visit(node) {
    if (node instanceof Text) {
      const text = node.data.replaceAll("\n", "").replaceAll("\u00a0", " ");
      if (text) runs.push(run(node, text));
    } else if (node instanceof HTMLImageElement) {
      runs.push(run(node, pictureOf(node), true));
    } else if (node instanceof HTMLBRElement) {
      endLine();
    } else if (node instanceof HTMLUListElement || node instanceof HTMLOListElement) {
      endBlock();
      lines.push("", ...itemsOf(node), "");
    } else if (node instanceof HTMLQuoteElement) {
      endBlock();
      // Enter in a quotation makes another, which is only its next line.
      if (node.previousSibling instanceof HTMLQuoteElement) lines.pop();
      else lines.push("");
      lines.push(...linesOf(node).map((line) => `> ${line}`.trimEnd()), "");
    } else {
      if (BLOCK.test(node.nodeName)) endBlock();
      node.childNodes.forEach(visit);
      if (BLOCK.test(node.nodeName)) endBlock();
    }
  }

  container.childNodes.forEach(visit);
  endBlock();
  return lines;
}

/** @type {(editor: HTMLElement) => string} */
export const toMarkdown = (editor) =>
  linesOf(editor)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+|\n+$/g, "");
