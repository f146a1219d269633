// Writes a frame's flat tree as HTML with no style sheet or script, and with each frame's content in its place.
// biome-ignore-all lint/correctness/noUnusedVariables: snapshot.py joins the scripts.

const words = (text) => new Set(text.split(" "));
const SKIPPED = words("style link noscript template base");
const VOID = words("area br col embed hr img input meta source track wbr");
const INLINE = words("a abbr b button cite code em i label small span strong time");
const TYPED_INPUTS = words("text url email tel number date time datetime-local month week");
const DATA_SCRIPT = /ld\+json|^math\//;
const KEPT_ATTRIBUTE = /^(?!on|(?:style|hidden|checked|srcdoc|http-equiv|charset)$)[\w:-]+$/;
const HIDING_CLASS = /(?<!\S)(?:hidden|d-none|is-hidden|invisible)(?!\S)/g;
const ICON_GLYPH = /^\s*\p{Private_Use}\s*$/u;
const LINE_NUMBERS = ".cm-gutters, .monaco-editor .margin, .ace_gutter, .CodeMirror-gutter-wrapper";
const MAX_ATTRIBUTE_CHARS = 4096;
const MAX_LINE_PIXELS = 50;

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const quoted = (text) => `"${escaped(text).replaceAll('"', "&quot;")}"`;

// `frames` alternates between a frame's element and its HTML. Returns the HTML, which for the top frame
// has a <head>, the document's language, and whether the HTML was cut at `maxChars`.
function flatten(isTop, maxChars, ...frames) {
  const writer = new Writer(isTop, maxChars);
  for (let index = 0; index < frames.length; index += 2) writer.frames.set(frames[index], frames[index + 1]);
  const root = document.body ?? document.documentElement;
  const html = (isTop ? writer.head() : "") + (root ? writer.element(root, {}) : "");
  const hasContent = isTop || writer.visibleTexts || frames.length;
  const isCut = writer.isFull || html.length > maxChars;
  return [hasContent ? html.slice(0, maxChars).toWellFormed() : "", document.documentElement?.lang ?? "", isCut];
}

// Each method returns HTML. A `context` says what an element is inside of:
//   isInvisible  `visibility` hides its parent
//   inLine       a paragraph, or a row of boxes that a person reads as one line
//   grid, row    the Grid and the row that take its cells
class Writer {
  frames = new Map();
  visibleTexts = 0;
  #heads = new Map();
  #isTop;
  #charsLeft;

  constructor(isTop, maxChars) {
    this.#isTop = isTop;
    this.#charsLeft = maxChars;
  }

  get isFull() {
    return this.#charsLeft < 0;
  }

  head() {
    const metadata = [...(document.head?.querySelectorAll("meta[content],script") ?? [])];
    return (
      `<head><meta charset="utf-8"><title>${this.#text(document.title)}</title>` +
      `<base href=${quoted(document.baseURI)}>${metadata.map((each) => this.element(each, {})).join("")}</head>`
    );
  }

  element(element, context) {
    const name = element.localName;
    if (SKIPPED.has(name) || this.isFull || element.matches(LINE_NUMBERS)) return "";
    if (name === "script") return this.#data(element);
    const style = getComputedStyle(element);
    const isInvisible = style.visibility !== "visible";
    const turnsInvisible = isInvisible && !context.isInvisible;
    let hidden = hiding(element, style);
    if (name === "iframe" || name === "frame" || this.frames.has(element)) {
      return this.#frame(element, hidden || (turnsInvisible ? COLLAPSED : ""));
    }
    // Nothing may be moved out of a hidden element.
    const outer = hidden || isInvisible ? { isInvisible } : { ...context, isInvisible };
    const visibleBefore = this.visibleTexts;
    const content = this.#content(element, style, outer);
    if (turnsInvisible && this.visibleTexts === visibleBefore) hidden ||= COLLAPSED;
    if (name === "slot" && !hidden) return content;
    if (outer.row && CELL_ROLES.has(element.role)) {
      outer.grid.add(outer.row, element, this.#counted(content, "<td></td>"));
      return "";
    }
    const tag = this.#tag(element, outer);
    const start = `<${tag}${this.#attributes(element, hidden)}>`;
    const [before, after] = separators(tag, style, context.inLine);
    return this.#counted(before + start + (VOID.has(tag) ? "" : `${content}</${tag}>`) + after, start);
  }

  #tag(element, context) {
    const name = element.localName;
    if (name === "frameset" || (name === "body" && !this.#isTop) || !/^[a-z][\w-]*$/.test(name)) return "div";
    const standsAsText = fieldValue(element) || name === "canvas" || (name === "svg" && labelsOf(element).length);
    return standsAsText || (name === "div" && context.inLine) ? "span" : name;
  }

  #content(element, style, context) {
    const name = element.localName;
    if (name === "svg") return this.#drawing(element);
    const value = fieldValue(element);
    if (value) return ` ${this.#shownText(value, style)} `;
    if (name === "table") return this.#table(element, style, context);
    if (GRID_ROLES.has(element.role) && !context.grid) {
      const grid = new Grid();
      const rest = this.#children(element, style, { ...context, grid, inLine: false });
      return grid.html + rest;
    }
    const inner = { ...context, inLine: context.inLine || name === "p" || isOneLine(element, style) };
    if (context.grid && element.role === "row") inner.row = element;
    if (CELL_ROLES.has(element.role)) Object.assign(inner, { grid: undefined, row: undefined, inLine: true });
    return this.#children(element, style, inner);
  }

  #children(element, style, context) {
    let html = "";
    for (const node of children(element)) {
      if (this.isFull) break;
      if (node instanceof Element) html += this.element(node, context);
      else if (node instanceof Text) html += this.#shownText(node.data, style);
    }
    return html;
  }

  #table(table, style, context) {
    const html = (this.#heads.get(table) ?? "") + this.#children(table, style, context);
    const body = table.checkVisibility() && bodyTableOf(table);
    if (body) this.#heads.set(body, html);
    return body ? "" : html;
  }

  // The labels of a chart or a diagram, or else the name of an icon.
  #drawing(svg) {
    const labels = labelsOf(svg).map((label) => this.#shownText(label.textContent, getComputedStyle(label)));
    if (labels.length) return ` ${labels.join(" · ")} `;
    return `<title>${this.#text(svg.querySelector("title")?.textContent ?? "")}</title>`;
  }

  #frame(element, hidden) {
    if (!hidden && (element.clientWidth <= 2 || element.clientHeight <= 2) && element.checkVisibility()) return "";
    const source = element.src ?? "";
    const link = source.startsWith("http") ? `<a href=${quoted(source)}>${escaped(element.title || source)}</a>` : "";
    const html = `<div${hidden ? ` style="${hidden}"` : ""}>${this.frames.get(element) || link}</div>`;
    return this.#counted(html, html);
  }

  #data(script) {
    if (!DATA_SCRIPT.test(script.type) || script.text.length > this.#charsLeft) return "";
    const data = script.text.replace(/<(?=\/script|!--)/gi, "\\u003c");
    return this.#counted(`<script type=${quoted(script.type)}>${data}</script>`, data);
  }

  #attributes(element, hidden) {
    let html = (hidden ? ` style="${hidden}"` : "") + (element.checked === true ? " checked" : "");
    for (const name of element.getAttributeNames()) {
      let value = element.getAttribute(name) ?? "";
      if (!KEPT_ATTRIBUTE.test(name) || value.length > MAX_ATTRIBUTE_CHARS) continue;
      if (name === "class" && !hidden) value = value.replace(HIDING_CLASS, "");
      // A frame's links are relative to the frame.
      const isLink = (name === "href" || name === "src") && typeof element[name] === "string";
      html += ` ${name}=${quoted(isLink && !this.#isTop ? element[name] : value)}`;
    }
    return html;
  }

  #shownText(text, style) {
    if (!text.trim()) return this.#text(text);
    if (!isLegible(style) || ICON_GLYPH.test(text)) return "";
    if (style.visibility === "visible") this.visibleTexts++;
    return this.#text(text);
  }

  #text(text) {
    const html = escaped(text.slice(0, Math.max(this.#charsLeft + 1, 0)));
    return this.#counted(html, html);
  }

  // Returns `html`, of which the part `added` has not been counted toward the limit yet.
  #counted(html, added) {
    this.#charsLeft -= added.length;
    return html;
  }
}

// What a field of a form shows. An app often gives its data that way.
function fieldValue(element) {
  if (element.localName === "select") return [...element.selectedOptions].map((option) => option.label).join(", ");
  const isTyped = element.localName === "textarea" || (element.localName === "input" && TYPED_INPUTS.has(element.type));
  return isTyped ? element.value : "";
}

function labelsOf(svg) {
  const shows = (label) =>
    label.textContent.trim() && label.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return [...svg.querySelectorAll("text, foreignObject")].filter(shows);
}

function isOneLine(element, style) {
  const isRow = style.display.endsWith("flex") && style.flexDirection === "row";
  return isRow && element.offsetHeight > 0 && element.offsetHeight <= MAX_LINE_PIXELS;
}

// What keeps an element's words apart from its neighbours', where only a style sheet does so on the screen.
function separators(tag, style, inLine) {
  const isCustom = tag.includes("-");
  if (!(isCustom || INLINE.has(tag)) || /^(?:none|contents)$/.test(style.display)) return ["", ""];
  const isInline = style.display.startsWith("inline");
  if (isCustom && !isInline && !inLine) return ["<div>", "</div>"];
  if (style.whiteSpace.startsWith("pre")) return ["", ""];
  if (!isInline) return [" ", " "];
  return [style.marginLeft, style.marginRight].map((margin) => (Number.parseFloat(margin) >= 3 ? " " : ""));
}
