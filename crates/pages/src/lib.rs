//! The pages as `public/start.js` calls them.

#![cfg(target_family = "wasm")]

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    whosent_app::hydrate();
}
