// Graphviz cannot be interrupted, so it runs in a worker, and only for the latest graph.

import { once } from "node:events";
import { Worker } from "node:worker_threads";

const timeLimitSeconds = 60;

export class Layout {
  private idle?: Worker;
  private latest = new AbortController();

  constructor(private readonly script: string) {}

  /** The SVG of a graph, or nothing when a later call has taken over. */
  async render(dot: string): Promise<string | undefined> {
    this.cancel();
    const { signal } = this.latest;
    const worker = this.idle ?? new Worker(this.script);
    this.idle = undefined;
    const timeout = AbortSignal.timeout(timeLimitSeconds * 1000);
    try {
      worker.postMessage(dot);
      const [svg] = (await once(worker, "message", {
        signal: AbortSignal.any([signal, timeout]),
      })) as [string];
      this.idle = worker;
      return svg;
    } catch (error) {
      void worker.terminate();
      if (signal.aborted) return undefined;
      throw timeout.aborted ? new Error(`the layout took over ${timeLimitSeconds} seconds`) : error;
    }
  }

  cancel(): void {
    this.latest.abort();
    this.latest = new AbortController();
  }

  /** Frees the worker; the next graph starts another. */
  stop(): void {
    this.cancel();
    void this.idle?.terminate();
    this.idle = undefined;
  }
}
