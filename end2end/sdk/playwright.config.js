// Playwright takes the paths in it from this folder.
export { default } from "../agents/playwright.config.js";
