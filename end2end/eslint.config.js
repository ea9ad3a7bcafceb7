// Run from the repository's root, so that it covers offline/, public/, examples/ and sdk/ too.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["end2end/test-results/", "{examples,sdk}/typescript/dist/"] },
  js.configs.recommended,
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["{examples,sdk}/**/*.ts"] })),
  { files: ["public/*-worker.js"], languageOptions: { globals: globals.worker } },
  { files: ["offline/*.js", "public/{chunks,forms,passkeys,start}.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["end2end/**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    // Playwright reads a fixture's needs from its first parameter, so one that has none takes `{}`.
    rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] },
  },
];
