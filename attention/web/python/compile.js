// Runs site/compiling.py in Pyodide. Node runs this file, in the folder that site/runtime.py has filled.
const { loadPyodide } = await import(new URL("pyodide.mjs", import.meta.url).href);
// With a fixed seed, equal sources compile to equal bytes. With no columns for tracebacks, they take fewer.
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/build", ".");
pyodide.runPython(pyodide.FS.readFile("/build/compiling.py", { encoding: "utf8" }));

export {};
