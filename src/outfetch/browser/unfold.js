// Finds what a page holds back until the visitor scrolls or clicks, and brings out what it safely can.
//
// A virtual list draws only the rows in view, and leaves the rest of its height blank. Made tall, it draws them all.
// biome-ignore-all lint/correctness/noUnusedVariables: snapshot.py joins the scripts.

const MIN_BLANK_IN_LIST = 60;
const MIN_BLANK_IN_PAGE = 1200;
const MIN_CANVAS = { width: 200, height: 100 };
const MAX_CLICKS = 50;
const DRAWN = new Set(["img", "svg", "canvas", "video", "iframe", "object", "embed", "textarea", "select"]);
const MENU = "nav, header, footer, aside, dialog, [role=navigation], [role=menu], [role=menubar], [role=toolbar]";
const BUTTON = "button:not(form *, a *), [role=button]:not(form *, a, a *)";
const MORE = /^(?:(?:show|load) more|加[载載]更多|[显顯]示更多|展[开開]全[文部])$/i;
const CLOSED = "[aria-expanded=false]:not([aria-haspopup], [role=combobox], [data-toggle], [data-bs-toggle])";
// Monaco scrolls by script, so no style marks it as a list.
const SCRIPTED_LIST = ".monaco-editor .view-lines";

// These last as long as the document. A stretched list maps to whether it was surely a virtual one.
globalThis.stretched ??= new WeakMap();
globalThis.clicked ??= new WeakSet();

// Stretches each virtual list, and presses each "Show more" once. Returns whether there were any, and the height
// that the window needs to show the whole document.
function unfold(maxHeight) {
  const { lists, buttons } = survey();
  for (const { list, isVirtual } of lists) {
    stretch(list, maxHeight);
    stretched.set(list, isVirtual);
  }
  const unpressed = buttons.filter((button) => !clicked.has(button)).slice(0, MAX_CLICKS);
  for (const button of unpressed) {
    clicked.add(button);
    button.click();
  }
  return [lists.length + unpressed.length > 0, document.scrollingElement?.scrollHeight ?? 0];
}

// Tells the page that the window has grown. An endless list listens only for scrolling.
function announce() {
  for (const type of ["resize", "scroll"]) document.dispatchEvent(new Event(type, { bubbles: true }));
}

// Counts what is still held back, in the order of frames.Withheld.
function withheld() {
  const { lists, buttons, closed, canvases, spans } = survey();
  const end = (document.scrollingElement?.scrollHeight ?? 0) - scrollY;
  // A section as tall as the window may well be nearly empty.
  const hasBlank = longestBlank(spans, innerHeight, end) > Math.max(MIN_BLANK_IN_PAGE, innerHeight);
  return [lists.filter((each) => each.isVirtual).length + hasBlank, buttons.length + closed.length, canvases.length];
}

// Walks what is displayed. `spans` are the top and bottom of each thing that takes up the document's height.
function survey() {
  const found = { lists: [], buttons: [], closed: [], canvases: [], spans: [] };
  const range = document.createRange();

  function visit(element, spans) {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    classify(element, style, found);
    const scrolls = isScroller(element, style);
    const isDrawn = DRAWN.has(element.localName);
    if (scrolls || isDrawn) spans.push(element.getBoundingClientRect());
    if (isDrawn) return;
    const inner = scrolls ? [] : spans;
    for (const node of children(element)) {
      if (node instanceof Element) {
        visit(node, inner);
      } else if (node instanceof Text && node.data.trim()) {
        range.selectNodeContents(node);
        inner.push(range.getBoundingClientRect());
      }
    }
    const blank = scrolls && !closest(element, MENU) ? blankIn(element, inner) : 0;
    if (blank > MIN_BLANK_IN_LIST) found.lists.push({ list: element, isVirtual: isVirtual(element, blank) });
  }

  if (document.body) visit(document.body, found.spans);
  return found;
}

function classify(element, style, found) {
  if (element.localName === "canvas") {
    const isLarge = element.clientWidth >= MIN_CANVAS.width && element.clientHeight >= MIN_CANVAS.height;
    if (isLarge && style.position !== "fixed") found.canvases.push(element);
  } else if (element.matches(BUTTON) && MORE.test(element.textContent.trim())) {
    if (!closest(element, MENU)) found.buttons.push(element);
  } else if (element.matches(CLOSED) && element.textContent.trim()) {
    if (!closest(element, MENU) && !hasPanel(element)) found.closed.push(element);
  }
}

// Whether what a closed control would open is in the document already, where the reader finds it.
function hasPanel(control) {
  if (control.getRootNode().getElementById(control.getAttribute("aria-controls"))) return true;
  const isPanel = (element) => element && !element.checkVisibility() && element.textContent.trim();
  return [control, control.parentElement].some((each) => isPanel(each?.nextElementSibling));
}

function isScroller(element, style) {
  if (stretched.has(element) || element.matches(SCRIPTED_LIST)) return true;
  const mayScroll = style.overflowY === "auto" || style.overflowY === "scroll";
  return (
    mayScroll && element.clientHeight > 0 && element.scrollHeight > element.clientHeight && element !== document.body
  );
}

function blankIn(list, spans) {
  const top = list.getBoundingClientRect().top - list.scrollTop;
  return longestBlank(spans, top, top + list.scrollHeight);
}

// Many a page leaves room under its last line, but less than a screenful.
function isVirtual(list, blank) {
  return stretched.get(list) ?? (list.matches(SCRIPTED_LIST) || blank > list.clientHeight);
}

// The longest stretch between `from` and `to` that none of `spans` covers.
function longestBlank(spans, from, to) {
  let longest = 0;
  let reached = from;
  for (const span of spans.toSorted((a, b) => a.top - b.top)) {
    longest = Math.max(longest, Math.min(span.top, to) - reached);
    reached = Math.max(reached, span.bottom);
  }
  return Math.max(longest, to - reached);
}

// Grows a list to its full height, and with it all that holds it: libraries differ in which box they watch.
function stretch(list, maxHeight) {
  const growth = Math.min(list.scrollHeight, maxHeight) - list.clientHeight;
  const heights = new Map();
  for (let box = list; box && growth > 0; box = parentOf(box)) heights.set(box, box.offsetHeight + growth);
  for (const [box, height] of heights) box.style.setProperty("min-height", `${height}px`, "important");
}
