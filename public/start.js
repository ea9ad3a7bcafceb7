import init, { hydrate } from "./whosent_app.js";

await init();
hydrate();
