//! The way to a provider and back. Both pages send the browser on, and show only what went wrong.

use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::path_piece;
use crate::{Problem, components::loaded};

#[server(endpoint = "leave-for-provider")]
async fn leave_for_provider(issuer: String, query: Option<String>) -> Result<String, Problem> {
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Asked {
        next: String,
        zone: String,
    }
    crate::server::respond(|request| async move {
        let Asked { next, zone } = serde_urlencoded::from_str(&query.unwrap_or_default()).unwrap_or_default();
        let (next, browser) = (crate::server::local_path(&next), request.browser()?);
        request.suggest_zone(&zone);
        Ok(request.leave_for(request.authority().begin_sign_in(&issuer, &browser, next, request.client()).await?))
    })
    .await
}

#[server(endpoint = "return-from-provider")]
async fn return_from_provider(issuer: String, query: Option<String>) -> Result<String, Problem> {
    use whosent_identity::Returned;
    crate::server::respond(|request| async move {
        let (browser, query) = (request.browser()?, query.unwrap_or_default());
        Ok(match request.authority().finish_sign_in(&issuer, &browser, &query).await? {
            Returned::Directed(url) | Returned::AskAgain(url) => request.leave_for(url),
            Returned::SignedIn(session, next) => {
                request.begin_session(&session.secret);
                // Directing an agent needs no role, so that is not held up.
                let must_explain = session.lacks_groups && !next.starts_with("/oauth/");
                request.continue_at(if must_explain { "/?groups=omitted" } else { &next })
            }
        })
    })
    .await
}

#[component]
pub fn ToProviderPage() -> impl IntoView {
    loaded(issuer_and_query(), |(issuer, query)| leave_for_provider(issuer, Some(query)), way_on)
}

#[component]
pub fn FromProviderPage() -> impl IntoView {
    loaded(issuer_and_query(), |(issuer, query)| return_from_provider(issuer, Some(query)), way_on)
}

fn issuer_and_query() -> impl Fn() -> (String, String) + Copy + Send + Sync {
    let (issuer, query) = (path_piece("issuer"), use_location().search);
    move || (issuer(), query.get())
}

fn way_on(url: String) -> AnyView {
    view! { <section class="card empty"><a class="button" rel="external" href=url>"Continue"</a></section> }.into_any()
}
