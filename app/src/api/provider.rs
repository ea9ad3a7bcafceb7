//! Sends the browser to a provider, and takes it back.

use leptos::server;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "leave-for-provider")]
pub async fn leave_for_provider(issuer: String, query: Option<String>) -> Result<String, Problem> {
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Asked {
        next: String,
        zone: String,
    }
    respond(|request| async move {
        let Asked { next, zone } = serde_urlencoded::from_str(&query.unwrap_or_default()).unwrap_or_default();
        let next = crate::server::local_path(&next);
        let browser = request.browser()?;
        request.suggest_zone(&zone);
        Ok(request.leave_for(request.authority().begin_sign_in(&issuer, &browser, next, request.client()).await?))
    })
    .await
}

#[server(endpoint = "return-from-provider")]
pub async fn return_from_provider(issuer: String, query: Option<String>) -> Result<String, Problem> {
    use whosent_identity::Returned;
    respond(|request| async move {
        let browser = request.browser()?;
        let query = query.unwrap_or_default();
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
