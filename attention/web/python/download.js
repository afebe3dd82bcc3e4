// A download that reports its progress, and fails when no data has come for a while.

const STALLED = 30_000; // ms without a byte
const download = fetch.bind(globalThis); // the original, since worker.js replaces `fetch` while Pyodide loads

/**
 * @param {string} url
 * @param {(bytes: number) => unknown} arrived
 * @param {AbortSignal} [signal]
 */
export async function whole(url, arrived, signal) {
  signal?.throwIfAborted();
  const stop = new AbortController();
  signal?.addEventListener("abort", () => stop.abort());
  let timer = setTimeout(() => stop.abort(), STALLED);
  const counting = new TransformStream({
    transform(chunk, stream) {
      clearTimeout(timer);
      timer = setTimeout(() => stop.abort(), STALLED);
      arrived(chunk.length);
      stream.enqueue(chunk);
    },
  });
  try {
    const response = await download(url, { signal: stop.signal });
    if (!response.ok || !response.body) throw new Error(url);
    return await new Response(response.body.pipeThrough(counting)).arrayBuffer();
  } finally {
    clearTimeout(timer);
  }
}
