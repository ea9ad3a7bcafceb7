//! The pages' WASM comes in chunks, so that a browser waits only for the code of the page that it shows.

use leptos::prelude::*;
use leptos_router::{ChooseView, hooks::use_url};

use crate::routes;

/// Defines the `Pages` component, and the functions that [`Page`] calls. `server/build.rs` splits the module at each
/// function that is marked here.
macro_rules! chunked_routes {
    ($($chunk:ident { $($path:tt => $page:ident,)* })*) => {
        use leptos::prelude::*;
        use leptos_router::{components::{Route, Routes}, path};
        use wasm_split_helpers::{SplitLoaderError, wasm_split};

        use crate::chunks::Page;

        $(mod $chunk {
            use super::*;

            #[wasm_split($chunk, fallible, preload(load))]
            pub fn view(path: &'static str) -> Result<AnyView, SplitLoaderError> {
                Ok(match path {
                    $($path => $page().into_any(),)*
                    _ => NotFoundPage().into_any(),
                })
            }
        })*

        pub async fn load(chunk: &str) -> Result<(), SplitLoaderError> {
            match chunk {
                $(stringify!($chunk) => $chunk::load().await,)*
                _ => Ok(()),
            }
        }

        pub async fn view(page: Page) -> Result<AnyView, SplitLoaderError> {
            match page.chunk {
                $(stringify!($chunk) => $chunk::view(page.path).await,)*
                _ => Ok(NotFoundPage().into_any()),
            }
        }

        #[component]
        pub fn Pages() -> impl IntoView {
            view! {
                <Routes fallback=NotFoundPage>
                    $($(<Route path=path!($path) view={Page { chunk: stringify!($chunk), path: $path }} />)*)*
                </Routes>
            }
        }
    };
}
pub(crate) use chunked_routes;

#[derive(Clone, Copy)]
pub struct Page {
    pub chunk: &'static str,
    pub path: &'static str,
}

impl ChooseView for Page {
    /// The page that is being left stays until this ends.
    async fn preload(&self) {
        // A failure comes up again in `choose`.
        let _ = routes::load(self.chunk).await;
    }

    async fn choose(self) -> AnyView {
        #[cfg(feature = "ssr")]
        crate::server::announce_chunk(self.chunk);
        routes::view(self).await.unwrap_or_else(|_| load_as_document())
    }
}

/// After an upgrade, the server no longer has the chunks of the build that an open tab began with.
fn load_as_document() -> AnyView {
    let address = use_url().with_untracked(|url| {
        let mark = if url.search().is_empty() { "" } else { "?" };
        format!("{}{mark}{}{}", url.path(), url.search(), url.hash())
    });
    let _ = window().location().set_href(&address);
    view! { <p role="status">"Loading this page…"</p> }.into_any()
}
