// In the worker: fetches the model's files that Python asks for, and caches them for the next visit.
import { whole } from "./download.js";

// bytes; a smaller download, such as a new sentence's few shards, is awaited with no progress bar.
const AWAITED = 1.5e6;
const AT_ONCE = 6;

/** @typedef {{name: string, size: number}} File */

/**
 * @param {string} folder
 * @param {(name: string, data: Uint8Array) => void} receive
 */
export function modelFiles(folder, receive) {
  /** @type {{abort: AbortController, done: number, total: number, ended: Promise<void>} | undefined} */
  let job;
  let hasFailed = false;
  // Plain http has no Cache API; there the browser's own cache must do.
  const kept = async () => globalThis.caches?.open("attention-explorer model").catch(() => undefined);

  /** @param {File[]} files */
  function download(files) {
    const [abort, left] = [new AbortController(), [...files]];
    const mine = { abort, done: 0, total: files.reduce((sum, { size }) => sum + size, 0), ended: Promise.resolve() };
    async function work() {
      for (let file = left.shift(); file; file = left.shift()) {
        const data = await whole(folder + file.name, (bytes) => (mine.done += bytes), abort.signal);
        if (data.byteLength !== file.size) throw new Error(file.name);
        await (await kept())?.put(folder + file.name, new Response(data)).catch(() => {});
        receive(file.name, new Uint8Array(data));
      }
    }
    const end = () => {
      abort.abort();
      if (job === mine) job = undefined;
    };
    mine.ended = Promise.all(Array.from({ length: AT_ONCE }, work)).then(end, () => {
      hasFailed = !abort.signal.aborted;
      end();
    });
    return mine;
  }

  /**
   * Fetch what Python wants. True if files have arrived, so that Python should be asked again.
   * @param {{files: File[], may_download: boolean}} wanted
   */
  async function bring({ files, may_download: mayDownload }) {
    hasFailed = false; // the last request told Python of the failure
    if (!mayDownload) job?.abort.abort();
    if (!files.length || (job && !job.abort.signal.aborted)) return false;
    const cache = await kept();
    const found = await Promise.all(files.map(({ name }) => cache?.match(folder + name)));
    for (const [index, response] of found.entries()) {
      if (response) receive(files[index].name, new Uint8Array(await response.arrayBuffer()));
    }
    if (found.some(Boolean)) return true;
    if (!mayDownload) return false;
    job = download(files);
    if (job.total > AWAITED) return false;
    await job.ended;
    return true;
  }

  return { bring, status: () => ({ download: job ? [job.done, job.total] : null, has_failed: hasFailed }) };
}
