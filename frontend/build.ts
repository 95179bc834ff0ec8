// Bundle the board into one ES module. With --check, fail if the committed bundle is stale.
import { readFile, writeFile } from "node:fs/promises";
import { build, type Plugin } from "esbuild";

const BUNDLE_PATH = "assets/board.js";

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

async function buildBundle(): Promise<void> {
  const licenses = await Promise.all(
    ["katex", "marked", "@fontsource-variable/source-sans-3"].map(async (name) => {
      const text = await readFile(`node_modules/${name}/LICENSE`, "utf8");
      return `/*! Includes ${name}.\n${text.replaceAll("*/", "")}*/`;
    }),
  );
  const { outputFiles } = await build({
    entryPoints: ["frontend/main.ts"],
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
  if (!process.argv.includes("--check")) return writeFile(BUNDLE_PATH, bundle);
  if (bundle !== (await readFile(BUNDLE_PATH, "utf8"))) {
    throw new Error(`${BUNDLE_PATH} is stale. Run \`npm run build\` and commit it.`);
  }
}

void buildBundle();
