// The page that shows a laid-out graph: zooming, panning, the legend and clicks.

import type { FromPage, ToPage } from "../src/graph/messages";
import { element } from "./dom";

const marks = [
  [".edge.back", "back edge"],
  [".edge.unwind", "unwind edge"],
  [".node.suspend", "suspend"],
  [".node.flow", "flow block"],
  [".node.unreachable", "unreachable"],
  [".node.stub", "link to a distant block"],
  [".node.path", "diagnostic's path"],
] as const;

/** Gives text of 12 pixels. A graph that would be smaller is scrolled instead. */
const readableScale = 1.1;
const margin = 32;

const host = acquireVsCodeApi();
const canvas = element("canvas");
let shown: { subject: string; svg: SVGSVGElement } | undefined;
let scale = 1;

function post(message: FromPage): void {
  host.postMessage(message);
}

function showGraph({ subject, svg, folded, cursor }: Extract<ToPage, { kind: "graph" }>): void {
  const parsed = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  if (!(parsed instanceof SVGSVGElement)) {
    showNotice("This graph cannot be drawn.");
    return;
  }
  // Graphviz's tooltips give only its own ids.
  for (const title of parsed.querySelectorAll("title")) title.remove();
  const isRedrawn = shown?.subject === subject;
  const before = isRedrawn ? nodeOf(cursor)?.getBoundingClientRect() : undefined;
  const { scrollLeft, scrollTop } = canvas;
  shown = { subject, svg: parsed };
  canvas.replaceChildren(parsed);
  resize(isRedrawn ? scale : Math.max(readableScale, fittingScale()));

  // The cursor's block stays where it was on screen, or else comes to the middle.
  const node = nodeOf(cursor);
  if (node && before) {
    const after = node.getBoundingClientRect();
    canvas.scrollBy(after.x - before.x, after.y - before.y);
  } else if (isRedrawn && !node) canvas.scrollTo(scrollLeft, scrollTop);
  else center(node ?? parsed.querySelector(".node"));
  markCursor(cursor);

  element("folded").textContent = folded > 0 ? `${folded} distant blocks are folded` : "";
  const present = marks.filter(([selector]) => parsed.querySelector(selector));
  element("legend").replaceChildren(
    ...present.map(([selector, textContent]) =>
      Object.assign(document.createElement("li"), {
        className: selector.replaceAll(".", " "),
        textContent,
      }),
    ),
  );
}

function showNotice(textContent: string): void {
  shown = undefined;
  canvas.replaceChildren(Object.assign(document.createElement("p"), { textContent }));
  element("legend").replaceChildren();
  element("folded").replaceChildren();
}

function nodeOf(block: string | undefined): Element | null {
  return block === undefined ? null : document.getElementById(block);
}

/** Of a block that is wider than the view, the start of its lines is shown. */
function center(node: Element | null): void {
  const isWide = (node?.getBoundingClientRect().width ?? 0) > canvas.clientWidth - margin;
  node?.scrollIntoView({ block: "center", inline: isWide ? "start" : "center" });
}

function isInView(node: Element): boolean {
  const { left, right, top, bottom } = node.getBoundingClientRect();
  return left >= 0 && top >= 0 && right <= canvas.clientWidth && bottom <= canvas.clientHeight;
}

function markCursor(block: string | undefined): void {
  const previous = canvas.querySelector(".cursor");
  const node = nodeOf(block);
  if (node === previous) return;
  previous?.classList.remove("cursor");
  node?.classList.add("cursor");
  if (node && !isInView(node)) center(node);
}

function fittingScale(): number {
  if (!shown) return 1;
  const { width, height } = shown.svg.viewBox.baseVal;
  return Math.min(
    1.25,
    (canvas.clientWidth - margin) / width,
    (canvas.clientHeight - margin) / height,
  );
}

function resize(to: number): void {
  if (!shown) return;
  scale = to;
  const { width, height } = shown.svg.viewBox.baseVal;
  shown.svg.setAttribute("width", String(width * scale));
  shown.svg.setAttribute("height", String(height * scale));
}

/** Keeps the point at `x`, `y` of the window where it is. */
function zoom(factor: number, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2): void {
  if (!shown) return;
  const before = shown.svg.getBoundingClientRect();
  resize(Math.min(4, Math.max(fittingScale() / 2, scale * factor)));
  const after = shown.svg.getBoundingClientRect();
  const grown = after.width / before.width;
  canvas.scrollBy(after.x + (x - before.x) * grown - x, after.y + (y - before.y) * grown - y);
}

element("zoom-in").addEventListener("click", () => {
  zoom(1.25);
});
element("zoom-out").addEventListener("click", () => {
  zoom(0.8);
});
element("fit").addEventListener("click", () => {
  resize(fittingScale());
});

canvas.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.clientX, event.clientY);
  },
  { passive: false },
);

let dragged = 0;
canvas.addEventListener("pointerdown", () => (dragged = 0));
canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (buttons !== 1) return;
  dragged += Math.hypot(movementX, movementY);
  canvas.scrollBy(-movementX, -movementY);
});
canvas.addEventListener("click", ({ target }) => {
  const node = target instanceof Element ? target.closest(".node") : null;
  if (node && dragged < 5) post({ kind: "click", block: node.id });
});

window.addEventListener("message", ({ data: message }: MessageEvent<ToPage>) => {
  if (message.kind === "graph") showGraph(message);
  else if (message.kind === "cursor") markCursor(message.block);
  else showNotice(message.text);
});
post({ kind: "ready" });
