import { appendFileSync } from "node:fs";
import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

const ALSO_LICENSED = `
## Pyodide (MPL-2.0), and the Python in it (PSF-2.0)

Their source and licences are at https://github.com/pyodide/pyodide and https://github.com/python/cpython.

## survsim (MIT), and its Python libraries

Each licence is beside its code, in the zip files under assets/. The book rules carry their publishers' own notices.
`;

export default defineConfig({
  base: "./",
  publicDir: "build/public",
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 700, license: { fileName: "licences.md" } },
  plugins: [
    { name: "licences", writeBundle: () => appendFileSync("dist/licences.md", ALSO_LICENSED) },
    // A new version takes over once the old one's tabs are closed, so a page never meets another version's Python.
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: { globPatterns: ["**/*"], maximumFileSizeToCacheInBytes: 20_000_000, clientsClaim: true },
    }),
  ],
});
