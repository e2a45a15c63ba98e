import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

export default defineConfig({
  base: "./",
  publicDir: "build/public",
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 700, license: { fileName: "licences.md" } },
  plugins: [
    // A new version takes over once the old one's tabs are closed, so a page never meets another version's Python.
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: { globPatterns: ["**/*"], maximumFileSizeToCacheInBytes: 20_000_000, clientsClaim: true },
    }),
  ],
});
