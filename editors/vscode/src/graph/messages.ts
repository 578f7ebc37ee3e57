// What passes between the extension and the graph's page. Blocks go by the ids in the SVG.

export type ToPage =
  | { kind: "graph"; name: string; svg: string }
  | { kind: "cursor"; block?: string }
  | { kind: "notice"; text: string };

export type FromPage = { kind: "ready" } | { kind: "click"; block: string };
