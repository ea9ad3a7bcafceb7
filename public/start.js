import init, { hydrate } from "./whosent_pages.js";

try {
  await init();
  await hydrate(document.querySelector("meta[name=chunk]")?.getAttribute("content") ?? "");
} catch (error) {
  document.documentElement.classList.add("scriptless");
  throw error;
} finally {
  // After the page's first effects.
  setTimeout(() => dispatchEvent(new Event("started")));
}
