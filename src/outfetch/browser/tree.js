// The flat tree, in which a shadow tree replaces its host's children and a slot holds what is assigned to it.
// biome-ignore-all lint/correctness/noUnusedVariables: snapshot.py joins the scripts.

function children(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  return assigned.length ? assigned : element.childNodes;
}

function parentOf(element) {
  return element.assignedSlot ?? element.parentElement ?? element.parentNode?.host;
}

// Like Element.closest, but it also leaves a shadow tree.
function closest(element, selector) {
  let each = element;
  while (each && !each.matches(selector)) each = parentOf(each);
  return each;
}
