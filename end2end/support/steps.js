// What a person does in the app, and where they look.
import { expect } from "@playwright/test";

export const PASSWORD = "correct horse battery";

export const verification = (page) => page.getByLabel("Verification");
export const chain = (page) => page.getByLabel("Delegation chain").locator("bdi");
export const rows = (page) => page.locator("table.records tbody tr");
export const heading = (page) => page.getByRole("heading", { level: 1 });

/** Waits until the page's WASM has taken it over. */
export const live = (page) => expect(page.locator(".frame[data-live]")).toBeAttached();

export async function open(page, url) {
  await page.goto(url);
  await live(page);
}

async function enter(page, button) {
  await page.getByRole("button", { name: button }).click();
  // Someone else may still be signed in, so the button to sign out is no sign alone.
  await expect(page.getByRole("button", { name: button })).toBeHidden();
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
  await live(page);
}

export async function signIn(page, demo, name, path = "/") {
  await open(page, demo.address + path);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(demo.passwords[name]);
  await enter(page, "Sign in");
}

export async function acceptInvitation(page, link) {
  await open(page, link);
  await page.getByLabel("Password").fill(PASSWORD);
  await enter(page, "Set the password and sign in");
}

export async function pinKey(page, key) {
  await page.getByLabel("A verifier key").fill(key);
  await page.getByRole("button", { name: "Use this key" }).click();
}

/** Opens the Export menu if the link is in it. The page may still be loading. */
async function reveal(page, link) {
  const closed = page.locator("details:not([open]) > summary", { hasText: /^Export$/ });
  await expect(async () => {
    if (!(await link.isVisible()) && (await closed.count())) await closed.click();
    await expect(link).toBeVisible({ timeout: 500 });
  }).toPass();
}

/** Returns the path of the saved file. */
export async function download(page, name) {
  const link = page.getByRole("link", { name, exact: true });
  await reveal(page, link);
  const started = page.waitForEvent("download");
  await link.click();
  return (await started).path();
}
