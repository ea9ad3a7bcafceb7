//! The pages as `public/start.js` calls them.

#![cfg(target_family = "wasm")]

#[wasm_bindgen::prelude::wasm_bindgen]
pub async fn hydrate(chunk: &str) -> Result<(), wasm_bindgen::JsError> {
    console_error_panic_hook::set_once();
    Ok(whosent_app::hydrate(chunk).await?)
}
