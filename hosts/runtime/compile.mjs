// node compile.mjs RUNTIME_DIRECTORY ARCHIVE...: replaces the Python source in each ZIP archive with
// bytecode. Pyodide compiles it, since bytecode belongs to one version of Python.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const COMPILE_ARCHIVE = `
import pathlib, py_compile, zipfile

UNUSED_PACKAGES = ("numpy/f2py/", "numpy/fft/", "numpy/testing/")

def compile_archive(is_standard_library):
    # engine/programs/tracing.py tells a library from a student's program by its code's full path.
    root = pathlib.Path(zipfile.__file__).parents[1] if is_standard_library else pathlib.Path.cwd()
    source, bytecode = pathlib.Path("module.py"), pathlib.Path("module.pyc")
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    with zipfile.ZipFile("input.zip") as old, zipfile.ZipFile("output.zip", "w") as new:
        for name in old.namelist():
            is_unused = "/tests/" in name or name.startswith(UNUSED_PACKAGES)
            if is_unused or name.endswith((".pyi", ".pxd", ".h", ".a", ".png", ".xml", ".ttf")):
                continue
            content = old.read(name)
            if name.endswith(".py") and not name.startswith("assets/"):  # those are shown as text
                source.write_bytes(content)
                # Optimization level 2 drops the docstrings.
                py_compile.compile(source, bytecode, str(root / name), True, 2, mode)
                name, content = name + "c", bytecode.read_bytes()
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

compile_archive
`;

const [runtime, ...archives] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
const pyodide = await loadPyodide({ indexURL: runtime, env: { PYTHONHASHSEED: "0" } });
const compileArchive = pyodide.runPython(COMPILE_ARCHIVE);
for (const path of archives) {
  pyodide.FS.writeFile("input.zip", readFileSync(path));
  compileArchive(path.endsWith("python_stdlib.zip"));
  writeFileSync(path, pyodide.FS.readFile("output.zip"));
}
