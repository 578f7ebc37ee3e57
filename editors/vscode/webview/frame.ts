// The page that shows a coroutine's frame: a strip to scale, and a row for each field.

import type { Range } from "vscode-languageclient/node";

import type { FromPage, ToPage } from "../src/frame/messages";
import type { Frame, FrameField } from "../src/protocol";
import { create } from "./dom";

/** A field, or the bytes between two. */
interface Part {
  offset: number;
  size: number;
  field?: FrameField;
}

const host = acquireVsCodeApi();
let order: "size" | "offset" = "size";

function post(message: FromPage): void {
  host.postMessage(message);
}

function partsOf({ fields, size }: Frame): Part[] {
  const parts: Part[] = [];
  let end = 0;
  const fillUpTo = (offset: number) => {
    if (offset > end) parts.push({ offset: end, size: offset - end });
  };
  for (const field of fields) {
    fillUpTo(field.offset);
    parts.push({ offset: field.offset, size: field.size, field });
    end = Math.max(end, field.offset + field.size);
  }
  fillUpTo(size ?? 0);
  return parts;
}

function link(text: string, title: string, range: Range): HTMLElement {
  const anchor = Object.assign(create("a", "", text), { href: "#", title });
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    post({ kind: "reveal", range });
  });
  return anchor;
}

function lineOf(range: Range): string {
  return `line ${range.start.line + 1}`;
}

function description(field: FrameField): HTMLElement[] {
  const [definition, ...sharers] = field.definitions;
  const name = definition
    ? link(field.name, `${field.label}, defined at ${lineOf(definition)}`, definition)
    : field.name;
  const type = Object.assign(create("span", "type", field.shortType), { title: field.type });
  const links = sharers.map((range) => link(`shared with ${lineOf(range)}`, field.label, range));
  if (field.suspend) links.push(link("suspend", `Go to ${lineOf(field.suspend)}`, field.suspend));
  return [
    create("div", "heading", create("span", "name", name), type, create("span", "links", ...links)),
    create("div", "reason", field.reason),
  ];
}

/** The part's piece of the strip and its row, which light up together. */
function draw(part: Part, frame: Frame): { piece: HTMLElement; row: HTMLElement } {
  const { offset, size, field } = part;
  const kind = field?.kind ?? "gap";
  const name = field?.name ?? (frame.partial ? "not accessed" : "padding");
  const share = (bytes: number) => `${(100 * bytes) / Math.max(1, frame.size ?? 0)}%`;
  const place = { left: share(offset), width: share(size) };

  const label = create("span", name.length === 1 ? "short" : "", field?.name ?? "");
  const piece = create("div", `piece ${kind}`, label);
  piece.title = `${name}: ${size} bytes at offset ${offset}`;
  Object.assign(piece.style, place);
  const row = create(
    "tr",
    kind,
    create("td", "number", String(offset)),
    create("td", "number size", String(size)),
    create("td", "field", ...(field ? description(field) : [create("div", "reason", name)])),
  );
  for (const one of [piece, row])
    for (const event of ["pointerenter", "pointerleave"])
      one.addEventListener(event, () => {
        for (const both of [piece, row]) both.classList.toggle("lit", event === "pointerenter");
      });
  piece.addEventListener("click", () => {
    row.scrollIntoView({ block: "center" });
    const [range] = field?.definitions ?? [];
    if (range) post({ kind: "reveal", range });
  });
  return { piece, row };
}

function layout(frame: Frame): [HTMLElement, HTMLElement] {
  const parts = partsOf(frame);
  if (order === "size") parts.sort((first, second) => second.size - first.size);
  const drawn = parts.map((part) => draw(part, frame));
  const heading = (title: string, key: typeof order) => {
    const button = create("button", order === key ? "sorted" : "", title);
    button.title = `Sort by ${key}`;
    button.addEventListener("click", () => {
      order = key;
      show(frame);
    });
    return create("th", "number", button);
  };
  const headings = [
    heading("Offset", "offset"),
    heading("Size", "size"),
    create("th", "", "Field"),
  ];
  const strip = create("div", "strip");
  const body = create("tbody", "");
  for (const { piece, row } of drawn) {
    strip.append(piece);
    body.append(row);
  }
  const axis = create("div", "axis", "0", create("span", "end", `${frame.size ?? 0} bytes`));
  return [
    create("figure", "", strip, axis),
    create("table", "", create("thead", "", create("tr", "", ...headings)), body),
  ];
}

function show(frame: Frame): void {
  const across = frame.suspends.map(({ line, values }) =>
    create("li", "", `Across the suspend at line ${line}: ${values.join(", ") || "nothing"}`),
  );
  document.body.replaceChildren(
    create("h1", "", link(frame.name, `@${frame.function}`, frame.range)),
    create("p", "headline", frame.headline ?? ""),
    ...(frame.fields.length > 0 ? layout(frame) : []),
    create("ul", "", ...across),
    create("p", "source", frame.source),
  );
}

window.addEventListener("message", ({ data: message }: MessageEvent<ToPage>) => {
  if (message.kind === "frame") show(message.frame);
  else document.body.replaceChildren(create("p", "source", message.text));
});
post({ kind: "ready" });
