// What every page must be: accessible in both themes, and no wider than a phone or a sheet of paper.
import { expect } from "@playwright/test";
import axe from "axe-core";

const DESK = { width: 1440, height: 900 };
const PHONE = { width: 390, height: 844 };
/** A4 within its margins. */
const PAPER = { width: 718, height: 1040 };

async function seriousFindings(page) {
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.map(({ id, nodes }) => `${id}, ${nodes.length} times: ${nodes[0].html.slice(0, 160)}`);
}

const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);

/** What a reader could scroll to on a screen, and paper would cut off. */
const cutOff = (page) =>
  page
    .locator("main :is(.scroll, pre, table)")
    .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.className));

const scrollingTables = (page) =>
  page.locator("main table").evaluateAll((all) => {
    const isTooWide = (table) => table.offsetWidth > table.parentElement.clientWidth + 1;
    return all.filter(isTooWide).map((table) => table.innerText.slice(0, 60));
  });

export async function expectSoundLooks(page, name) {
  await page.evaluate(axe.source);
  for (const [colorScheme, size] of [
    ["light", DESK],
    ["dark", PHONE],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    expect.soft(await seriousFindings(page), `${name}, ${colorScheme}`).toEqual([]);
    expect.soft(await overflow(page), `${name}, at ${size.width} px`).toBeLessThanOrEqual(0);
  }
  expect.soft(await scrollingTables(page), `${name}, on a phone`).toEqual([]);
  await page.emulateMedia({ media: "print" });
  await page.setViewportSize(PAPER);
  expect.soft(await overflow(page), `${name}, printed`).toBeLessThanOrEqual(0);
  expect.soft(await cutOff(page), `${name}, printed`).toEqual([]);
  await page.emulateMedia({ media: "screen", colorScheme: "light" });
  await page.setViewportSize(DESK);
}
