// Scrolls the page for a screenshot.
// biome-ignore-all lint/correctness/noUnusedVariables: snapshot.py joins the scripts.

// Goes to `top`, unless that is 0. Returns what is then in view, in the order of snapshot.View.
function scroll(top) {
  const box = mainScroller();
  if (top) box.scrollTo({ top, behavior: "instant" });
  return [Math.round(box.scrollTop), box.clientHeight, box.scrollHeight];
}

// An app often keeps the document still, and scrolls its largest pane.
function mainScroller() {
  const page = document.scrollingElement ?? document.documentElement;
  const overflows = (box) => box.scrollHeight > box.clientHeight + 1;
  if (overflows(page)) return page;
  const area = (box) => box.clientWidth * box.clientHeight;
  const panes = [...document.querySelectorAll("*")].filter(
    (box) => overflows(box) && area(box) * 3 > area(page) && /auto|scroll/.test(getComputedStyle(box).overflowY),
  );
  return panes.sort((a, b) => area(b) - area(a))[0] ?? page;
}
