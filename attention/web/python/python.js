// Python in the browser: starts worker.js, and carries calls to it.
/**
 * @typedef {{worker: string, editor: string, lock: object, files: Record<string, {name: string, size: number}>}}
 *   Runtime As site/runtime.py lists it.
 */
/** @typedef {(label: string, share?: number) => void} Report */

/** Has the visitor asked the browser to download nothing ahead of need? */
export const savesData = () => Boolean(Reflect.get(navigator, "connection")?.saveData);

/**
 * A worker's error event gives no reason, so ask the host.
 * @param {string} address
 */
async function whyNotStarted(address) {
  const response = await fetch(address).catch(() => undefined);
  return response?.ok && response.headers.get("Content-Type")?.startsWith("text/plain")
    ? "site.script_type"
    : "site.cut";
}

export class Python {
  /**
   * @param {string} top The folder of its files.
   * @param {Runtime | null} runtime
   * @param {(share: number) => void} loading
   */
  constructor(top, runtime, loading) {
    this.top = top;
    this.runtime = runtime;
    this.loading = loading;
    this.share = 0.01;
    this.isReady = false;
    /**
     * The pages that have been rehearsed.
     * @type {Set<string>}
     */
    this.warmed = new Set();
    this.count = 0;
    /** @type {Worker | undefined} */
    this.worker = undefined;
    /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void, report?: Report}>} */
    this.calls = new Map();
  }

  /**
   * Load what this request's page needs, in the background. A failure is reported only when Python is really needed.
   * @param {{page: string} & Record<string, unknown>} request
   */
  warmUp(request) {
    if (!this.warmed.has(request.page)) this.call("rehearse", request).catch(() => {});
    this.warmed.add(request.page);
  }

  /**
   * Call a function of course/worker.py. A failure rejects with the key of a message, and the next call tries again.
   * @param {string} name
   * @param {unknown} argument
   * @param {Report} [report]
   * @returns {Promise<any>}
   */
  async call(name, argument, report) {
    this.worker ??= this.start();
    if (!this.isReady) this.loading(this.share);
    const id = this.count++;
    this.worker.postMessage({ id, name, argument });
    return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject, report }));
  }

  start() {
    if (!this.runtime) throw new Error("site.not_built");
    if (location.protocol === "file:") throw new Error("site.on_disk");
    if (!("WebAssembly" in window && "DecompressionStream" in window)) throw new Error("site.old_browser");
    const address = this.top + this.runtime.worker;
    const worker = new Worker(address, { type: "module" });
    worker.onerror = async () => this.stop(await whyNotStarted(address));
    worker.onmessage = ({ data }) => this.hear(data);
    worker.postMessage({ top: this.top, ...this.runtime });
    return worker;
  }

  /** @param {{id: number, result?: unknown, progress?: [string, number], share?: number, failure?: string}} message */
  hear({ id, result, progress, share, failure }) {
    if (failure) return this.stop(failure);
    if (progress) return this.calls.get(id)?.report?.(...progress);
    if (share !== undefined) {
      this.share = share;
      return this.loading(share);
    }
    this.isReady = true;
    this.calls.get(id)?.resolve(result);
    this.calls.delete(id);
  }

  /**
   * End the worker. That is the only way to stop a loop on a host that sends no special headers.
   * @param {string} why
   */
  stop(why) {
    this.worker?.terminate();
    [this.worker, this.isReady, this.share] = [undefined, false, 0.01];
    for (const { reject } of this.calls.values()) reject(new Error(why));
    this.calls.clear();
  }
}
