// Bundle the board into one ES module. With --check, fail if the committed bundle is stale.
import { readFile, writeFile } from "node:fs/promises";
import { build, type Plugin } from "esbuild";

const CODEMIRROR = ["@codemirror/view", "@lezer/common", "style-mod", "w3c-keyname", "crelt"];
/** For each file in assets/: its entry point, and the packages whose licences it must carry. */
const BUNDLES: Record<string, [string, string[]]> = {
  "board.js": ["main.ts", ["katex", "marked", "@fontsource-variable/source-sans-3"]],
  "editor.js": ["code/editor.ts", CODEMIRROR],
  "program-worker.js": ["code/worker.ts", []],
  "site-worker.js": ["transport/site_worker.ts", []],
};

/** Import a style sheet as minified text, with its fonts inlined, so that the bundle has no URL. */
const inlineStyles: Plugin = {
  name: "inline-styles",
  setup(builder) {
    builder.onLoad({ filter: /styles[\\/]index\.css$/ }, async ({ path }) => {
      const { outputFiles } = await build({
        entryPoints: [path],
        bundle: true,
        minify: true,
        write: false,
        loader: { ".woff2": "dataurl", ".woff": "empty", ".ttf": "empty" },
      });
      // Fonts for script, Fraktur, sans-serif and typewriter letters fall back to the system's.
      const rareFonts = /@font-face{[^}]*KaTeX_(Fraktur|SansSerif|Script|Typewriter)[^}]*}/g;
      const fallbackSources = /,url\(\) ?format\("\w+"\)/g;
      const contents = outputFiles[0].text.replace(rareFonts, "").replace(fallbackSources, "");
      return { contents, loader: "text" };
    });
  },
};

async function buildBundle(path: string, entry: string, packages: string[]): Promise<void> {
  const licenses = await Promise.all(
    packages.map(async (name) => {
      const text = await readFile(`node_modules/${name}/LICENSE`, "utf8");
      return `/*! Includes ${name}.\n${text.replaceAll("*/", "")}*/`;
    }),
  );
  const { outputFiles } = await build({
    entryPoints: [`frontend/${entry}`],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2024",
    write: false,
    banner: { js: "// Generated from frontend/ by `npm run build`." },
    footer: { js: licenses.join("\n") },
    plugins: [inlineStyles],
  });
  const bundle = outputFiles[0].text;
  if (!process.argv.includes("--check")) return writeFile(path, bundle);
  if (bundle !== (await readFile(path, "utf8"))) {
    throw new Error(`${path} is stale. Run \`npm run build\` and commit it.`);
  }
}

for (const [name, bundle] of Object.entries(BUNDLES))
  await buildBundle(`assets/${name}`, ...bundle);
