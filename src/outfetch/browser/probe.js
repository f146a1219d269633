// Says how far a frame has got, in the order of frames.Probe. `hurry` is passed on to prelude.js.
// biome-ignore-all lint/correctness/noUnusedVariables: snapshot.py joins the scripts.

function probe(hurry) {
  const NOT_TEXT = new Set(["script", "style", "noscript", "template", "head"]);
  const WAITING = /\bloading\b|please wait|加载|载入|載入|请稍|読み込み中/i;
  const SHORT_CHARS = 200;

  let digest = 0;
  let start = "";
  const roots = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node.nodeType === Node.ELEMENT_NODE) {
        if (node.shadowRoot) roots.push(node.shadowRoot);
      } else if (!NOT_TEXT.has(node.parentNode.localName)) {
        const text = node.data;
        for (let index = 0; index < text.length; index++) digest = (digest * 31 + text.charCodeAt(index)) | 0;
        if (start.length < SHORT_CHARS && text.trim() && (node.parentElement ?? root.host)?.checkVisibility()) {
          start += ` ${text.trim()}`;
        }
      }
    }
  }
  const hasContent = start.length >= SHORT_CHARS || (start !== "" && !WAITING.test(start));
  const triedSocket = !dispatchEvent(new CustomEvent("outfetch-probe", { detail: hurry, cancelable: true }));
  return [document.readyState === "complete", hasContent, digest, triedSocket];
}
