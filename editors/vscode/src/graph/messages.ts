// What passes between the extension and the graph's page. Blocks go by the ids in the SVG.

/** A graph's `subject` tells its function from any other, of the same name in another file too. */
export type ToPage =
  | { kind: "graph"; subject: string; svg: string; folded: number; cursor?: string }
  | { kind: "cursor"; block?: string }
  | { kind: "notice"; text: string };

export type FromPage = { kind: "ready" } | { kind: "click"; block: string };
