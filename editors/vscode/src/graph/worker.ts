// Turns DOT into SVG, on a thread that can be ended.

import { parentPort } from "node:worker_threads";

import { instance } from "@viz-js/viz";

const graphviz = instance();

parentPort?.on("message", (dot: string) => {
  void graphviz.then((viz) => parentPort?.postMessage(viz.renderString(dot, { format: "svg" })));
});
