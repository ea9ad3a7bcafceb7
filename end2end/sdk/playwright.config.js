import { defineConfig } from "@playwright/test";
import pages from "../playwright.config.js";

export default defineConfig({
  ...pages,
  testDir: ".",
  outputDir: "../test-results",
  fullyParallel: true,
  timeout: 300_000,
});
