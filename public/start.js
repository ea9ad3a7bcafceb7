import init, { hydrate } from "./whosent_pages.js";

await init();
hydrate();
