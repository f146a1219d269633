// How a style sheet hides an element, said as an inline style. The reader then decides as it does for any page: it
// drops hidden text, and keeps a tab or a collapsed section.
// biome-ignore-all lint/correctness/noUnusedVariables: snapshot.py joins the scripts.

const COLLAPSED = "display:none";
const CAMOUFLAGED = "clip:rect(0,0,0,0)";
const SLIDE = ".slides section, .carousel-item, [aria-roledescription=slide]";

// One of the styles above, or "" for an element that shows. `visibility` is left to the caller, since a child can
// undo it.
function hiding(element, style) {
  if (style.display === "none") return element.matches(SLIDE) ? "" : COLLAPSED;
  if (Number(style.opacity) < 0.05 && !fadesIn(style)) return COLLAPSED;
  if (Number.parseFloat(style.textIndent) <= -999) return CAMOUFLAGED;
  const clips = style.overflowY === "hidden" || style.overflowY === "clip";
  const placed = isPlaced(style);
  if ((!clips && !placed) || style.display === "contents" || style.display === "inline") return "";
  const box = element.getBoundingClientRect();
  if (placed && (box.right + scrollX < -500 || box.bottom + scrollY < -500)) return CAMOUFLAGED;
  if (placed && /^rect\([01]px,? [01]px/.test(style.clip)) return CAMOUFLAGED;
  if (!clips || (box.width > 1 && box.height > 1) || element === document.body) return "";
  // A box of no size does not clip the children that are placed outside it.
  if (!placed && [...element.querySelectorAll(":scope > *")].some((child) => isPlaced(getComputedStyle(child))))
    return "";
  return box.width <= 1 && box.height <= 1 ? CAMOUFLAGED : COLLAPSED;
}

function isLegible(style) {
  if (Number.parseFloat(style.fontSize) < 2) return false;
  const ink = style.color;
  return (ink !== style.backgroundColor && !/^rgba\(.*, 0\)$/.test(ink)) || style.backgroundClip === "text";
}

// What fades in as the visitor scrolls starts out transparent.
function fadesIn(style) {
  return style.transitionDuration !== "0s" || style.animationName !== "none" || style.transform !== "none";
}

function isPlaced(style) {
  return style.position === "absolute" || style.position === "fixed";
}
