import { defineConfig } from "vite";

const input = ["index", "unfall", "stand", "wreck", "lab"].map((page) => `${page}.html`);

export default defineConfig({
  base: "./",
  appType: "mpa",
  build: { target: "es2022", rollupOptions: { input }, license: { fileName: "licences.md" } },
  worker: { format: "es" },
});
