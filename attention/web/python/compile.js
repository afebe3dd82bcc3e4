// Runs site/compiling.py in Pyodide. Node runs this file, in the folder that site/runtime.py has filled.
const { loadPyodide } = await import(new URL("pyodide.mjs", import.meta.url).href);
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } }); // so that equal sources compile to equal bytes
pyodide.mountNodeFS("/build", ".");
pyodide.runPython(pyodide.FS.readFile("/build/compiling.py", { encoding: "utf8" }));

export {};
