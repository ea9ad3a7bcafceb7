import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  forbidOnly: true,
  reporter: "list",
  // Each worker starts a demo of its own.
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    timezoneId: "Europe/Berlin",
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.WHOSENT_TEST_CHROMIUM,
      args: ["--disable-quic"],
    },
  },
});
