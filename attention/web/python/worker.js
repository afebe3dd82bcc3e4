// The worker that runs Pyodide. Its first message names the files; each later one calls a function of
// attention/course/worker.py, with JSON in and out.
/** @import { Runtime } from "./python.js" */
import { whole } from "./download.js";
import { modelFiles } from "./model.js";

const DOWNLOADED = 0.8; // the progress bar's share for the download; the rest is for starting
const PACKAGES = "/packages";

/** @param {ArrayBuffer} data */
const unzipped = (data) =>
  new Response(new Blob([data]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();

/**
 * Run `attempt`. If it fails, report `failure`, which is the key of a message.
 * @template T
 * @param {string} failure
 * @param {() => Promise<T>} attempt
 */
const orElse = (failure, attempt) =>
  attempt().catch((error) => {
    postMessage({ failure });
    throw error;
  });

/** @param {Runtime & {top: string}} runtime */
async function start({ top, files, lock: lockFileContents }) {
  const total = [files.wasm, files.library, files.numpy, files.packages].reduce((sum, { size }) => sum + size, 0);
  let [done, told] = [0, 0];
  /** @param {{name: string}} file */
  const get = ({ name }) =>
    whole(top + name, (bytes) => {
      done += bytes / total;
      if (done - told < 0.01) return;
      told = done;
      postMessage({ share: DOWNLOADED * done });
    });

  // Pyodide would wait for ever on a file that fails, so we download its files and hand them over complete.
  const [wasm, library, { loadPyodide }, glue] = await orElse("site.cut", () =>
    Promise.all([
      get(files.wasm),
      get(files.library).then(unzipped),
      import(top + files.loader.name),
      import(top + files.glue.name),
    ]),
  );
  // These archives download while Python starts.
  const archives = orElse("site.cut", () =>
    Promise.all([files.numpy, files.packages].map((x) => get(x).then(unzipped))),
  );
  archives.catch(() => {}); // it may fail before it is awaited, and orElse has reported that
  return orElse("site.old_browser", async () => {
    await WebAssembly.compile(wasm);
    const [usual, headers] = [fetch, { "Content-Type": "application/wasm" }];
    globalThis.fetch = async (url) => new Response(String(url).endsWith(".wasm") ? wasm : library, { headers });
    const pyodide = await loadPyodide({
      indexURL: top,
      packageBaseUrl: top,
      lockFileContents,
      createPyodideModule: glue.default,
    });
    globalThis.fetch = usual;
    for (const archive of await archives) pyodide.unpackArchive(archive, "zip", { extractDir: PACKAGES });
    postMessage({ share: (1 + DOWNLOADED) / 2 });
    pyodide.runPython(`import sys; sys.path.insert(0, "${PACKAGES}")`);
    const entry = pyodide.pyimport("attention.course.worker");
    return { pyodide, entry, top, files, model: modelFiles(`${top}model/`, (name, data) => entry.receive(name, data)) };
  });
}

/**
 * @param {Awaited<ReturnType<typeof start>>} python
 * @param {{id: number, name: string, argument: any}} message
 */
async function call({ pyodide, entry, top, files, model }, { id, name, argument }) {
  /**
   * @param {string} label
   * @param {number} share
   */
  const report = (label, share) => postMessage({ id, progress: [label, share] });
  if (name !== "answer") return JSON.parse(entry[name](JSON.stringify(argument), report));
  if (argument.want === "page") {
    // A saved page embeds it; it comes from the browser's cache.
    const plotly = await whole(top + files.plotly.name, () => {});
    pyodide.FS.writeFile(`${PACKAGES}/plotly/package_data/plotly.min.js`, new Uint8Array(plotly));
  }
  for (;;) {
    const { reply, wanted } = JSON.parse(
      entry.answer(JSON.stringify({ request: argument, ...model.status() }), report),
    );
    if (!(await model.bring(wanted))) return reply;
  }
}

/** @type {ReturnType<typeof start>} */
let started;

self.onmessage = async ({ data }) => {
  if (data.files) started = start(data);
  const python = await started.catch(console.warn);
  if (!python || data.files) return;
  const result = await call(python, data).catch((error) => console.error(error) ?? {});
  postMessage({ id: data.id, result });
};
