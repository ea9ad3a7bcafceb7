import { existsSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { Company } from "./company.js";
import { Installation } from "./installation.js";

export { expect };

export const test = base.extend({
  demo: [
    async ({}, use) => {
      const demo = new Installation();
      await demo.demo(2500);
      await use(demo);
      await demo.remove();
    },
    { scope: "worker", timeout: 300_000 },
  ],

  /** A running server with the empty system `shop` and no account. */
  fresh: async ({}, use) => {
    const fresh = new Installation();
    fresh.run("system", "add", "shop", "--title", "Shop assistant");
    await fresh.serve();
    await use(fresh);
    await fresh.remove();
  },

  companyOptions: [{}, { option: true }],

  company: async ({ companyOptions }, use) => {
    const company = await Company.start(companyOptions);
    await use(company);
    await company.stop();
  },

  /** Every test also fails on a panic, a hydration fault or a breach of the content security policy. */
  page: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      const isRefusal = /status of 4\d\d/.test(message.text());
      if (["error", "warning"].includes(message.type()) && !isRefusal) faults.push(message.text());
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** A path among the public samples that may lie beside the checkout. CI does not skip a test without them. */
export function sample(path) {
  const found = join(import.meta.dirname, "../../../shared/data", path);
  test.skip(!existsSync(found) && process.env.CI !== "true", "../shared is absent");
  return found;
}
