// Run from the repository's root, so that it covers public/ too.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["end2end/test-results/"] },
  js.configs.recommended,
  { files: ["public/*.js"], languageOptions: { globals: globals.worker } },
  {
    files: ["end2end/**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    // Playwright reads a fixture's needs from its first parameter, so one that has none takes `{}`.
    rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] },
  },
];
