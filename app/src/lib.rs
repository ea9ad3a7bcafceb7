//! The web app. The server renders each page, and the same code, as WASM, takes it over in the browser.

mod account;
mod api;
mod chunks;
mod components;
mod kept;
mod links;
mod pages;
mod problem;
mod role;
mod routes;
#[cfg(feature = "ssr")]
pub mod server;
mod time;
mod verification;
mod visit;
mod words;

pub use api::lab::LabCase;
use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::components::Router;
pub use problem::Problem;
pub use verification::Given;
pub use visit::Visit;

use crate::components::Frame;

#[component]
fn App() -> impl IntoView {
    provide_meta_context();
    Visit::share_with_browser();
    view! {
        <Title formatter=|title: String| format!("{title} · Whosent") />
        <Router>
            <Frame>
                <routes::Pages />
            </Frame>
        </Router>
    }
    .into_any()
}

/// Takes over the page that the server rendered, once the `chunk` that the document names has loaded.
#[cfg(feature = "hydrate")]
pub async fn hydrate(chunk: &str) -> Result<(), wasm_split_helpers::SplitLoaderError> {
    routes::load(chunk).await?;
    leptos::mount::hydrate_body(App);
    Ok(())
}
