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
 * @param {any} fileSystem
 * @param {Uint8Array} archive As site/compiling.py writes it.
 */
function writeFiles(fileSystem, archive) {
  let start = archive.indexOf("\n".charCodeAt(0)) + 1;
  const sizes = JSON.parse(new TextDecoder().decode(archive.subarray(0, start)));
  for (const [name, size] of Object.entries(sizes)) {
    const path = `${PACKAGES}/${name}`;
    fileSystem.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    fileSystem.writeFile(path, archive.subarray(start, start + size));
    start += size;
  }
}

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

/**
 * A function that downloads one of `files`. All of them together fill the progress bar.
 * @param {string} top
 * @param {{name: string, size: number}[]} files
 */
function downloader(top, files) {
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let [done, told] = [0, 0];
  return (/** @type {{name: string}} */ { name }) =>
    whole(top + name, (bytes) => {
      done += bytes / total;
      if (done - told < 0.01) return;
      told = done;
      postMessage({ share: DOWNLOADED * done });
    });
}

/** @param {Runtime & {top: string}} runtime */
async function start({ top, files, lock: lockFileContents }) {
  const get = downloader(top, [files.wasm, files.library, files.numpy, files.packages]);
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
    /** @param {ArrayBuffer} archive */
    const unpack = (archive) => writeFiles(pyodide.FS, new Uint8Array(archive));
    for (const archive of await archives) unpack(archive);
    postMessage({ share: (1 + DOWNLOADED) / 2 });
    pyodide.runPython(`import sys; sys.path.insert(0, "${PACKAGES}")`);
    const imports = pyodide.pyimport("late_imports");
    imports.install(PACKAGES);
    const entry = pyodide.pyimport("attention.course.worker");
    const model = modelFiles(`${top}model/`, (name, data) => entry.receive(name, data));
    return { pyodide, imports, entry, top, files, model, unpack };
  });
}

/** @typedef {Awaited<ReturnType<typeof start>>} Started */

/**
 * The later parts that have been asked for: see site/late_imports.py.
 * @type {Record<string, Promise<void>>}
 */
const brought = {};

/**
 * @param {Started} python
 * @param {string[]} parts
 */
function bring({ top, files, unpack }, ...parts) {
  const get = downloader(
    top,
    parts.map((part) => files[part]),
  );
  for (const part of parts) brought[part] ??= orElse("site.cut", () => get(files[part]).then(unzipped).then(unpack));
  return Promise.all(parts.map((part) => brought[part]));
}

/**
 * @param {Started} python
 * @param {{id: number, name: string, argument: any}} message
 */
async function call(python, { id, name, argument }) {
  const { pyodide, imports, entry, top, files, model } = python;
  /**
   * @param {string} label
   * @param {number} share
   */
  const report = (label, share) => postMessage({ id, progress: [label, share] });
  /**
   * @param {unknown} sent
   * @returns {Promise<any>}
   */
  async function called(sent) {
    const { result, part } = JSON.parse(imports.attempt(entry.call, name, JSON.stringify(sent), report));
    return part ? bring(python, part).then(() => called(sent)) : result;
  }

  // A student's code may import anything, and must not spend its time limit on a download.
  if (name.startsWith("lab_")) await bring(python, "pages", "rest");
  if (name !== "answer") return called(argument);
  if (argument.want === "page") {
    // A saved page embeds the scripts and plotly.js, which comes from the browser's cache.
    const [plotly] = await Promise.all([whole(top + files.plotly.name, () => {}), bring(python, "rest")]);
    pyodide.FS.writeFile(`${PACKAGES}/plotly/package_data/plotly.min.js`, new Uint8Array(plotly));
  }
  for (;;) {
    const { reply, wanted } = await called({ request: argument, ...model.status() });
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
