//! The app's side of the server: the document around each page, and what server functions know of a request.

mod request;

use std::{
    collections::{BTreeMap, BTreeSet},
    pin::Pin,
    sync::Arc,
};

use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;
use leptos_meta::{Link as HeadLink, Meta, MetaTags};
pub use request::Request;
pub(crate) use request::respond;
use whosent_analysis::Topic;
use whosent_governance::Extent;
use whosent_identity::Upstream;
use whosent_service::{AppState, Query, inbox::Matter, messages::Link};

pub use crate::links::sign_in as sign_in_link;
use crate::{App, LabCase, Visit, links::Place};

/// Every page and server function needs this as context.
#[derive(Clone)]
pub struct PageContext {
    pub state: AppState,
    /// The path of this build's static files.
    pub assets: String,
    pub discovery: Discovery,
    /// Empty outside the demo.
    pub lab: Arc<[LabCase]>,
}

/// Has the gateway ask upstreams for their tools. It returns why any of them gave none.
pub type Discovery = Arc<dyn Fn(Vec<Upstream>) -> Pin<Box<dyn Future<Output = Vec<String>> + Send>> + Send + Sync>;

/// A whole HTML document. Needs a [`Visit`] as context.
pub fn document() -> impl IntoView {
    let Visit { assets, theme, .. } = Visit::current();
    set_content_security_policy();
    view! {
        <!DOCTYPE html>
        <html lang="en" data-theme=theme>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="icon" href=format!("{assets}/icon.svg") />
                <link rel="stylesheet" href=format!("{assets}/style.css") />
                // Otherwise the browser would learn of the WASM only after two scripts.
                <link rel="modulepreload" href=format!("{assets}/whosent_pages.js") />
                <link rel="modulepreload" href=format!("{assets}/__wasm_split.js") />
                <link rel="modulepreload" href=format!("{assets}/chunks.js") />
                <link rel="preload" r#as="fetch" crossorigin="anonymous" href=format!("{assets}/whosent_pages_bg.wasm") />
                <script src=format!("{assets}/forms.js")></script>
                <script type="module" src=format!("{assets}/start.js")></script>
                <script type="module" src=format!("{assets}/passkeys.js")></script>
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

/// Tells `public/start.js` which chunk the page needs, and has the browser fetch it beside the main module.
pub(crate) fn announce_chunk(chunk: &'static str) {
    let Some(PageContext { assets, .. }) = use_context() else { return };
    let href = format!("{assets}/split_{chunk}.wasm");
    // These tags add themselves to the document's head when they are rendered.
    let _ = view! { <Meta name="chunk" content=chunk /><HeadLink rel="preload" as_="fetch" crossorigin="anonymous" href=href /> }.to_html();
}

/// For a browser that followed a link to the API, such as that of an export, and was refused.
pub fn problem_page(assets: &str, detail: &str, back: &str) -> String {
    let page = view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>"Nothing was downloaded · Whosent"</title>
                <link rel="stylesheet" href=format!("{assets}/style.css") />
            </head>
            <body>
                <main>
                    <section class="card empty" role="alert">
                        <h1>"Nothing was downloaded"</h1>
                        <p>{crate::words::sentence(detail)}</p>
                        <a class="button" href=local_path(back).to_owned()>"Go back"</a>
                    </section>
                </main>
            </body>
        </html>
    };
    page.to_html()
}

/// A form's field without the space around it, unless it was left blank.
pub(crate) fn filled(field: Option<String>) -> Option<String> {
    field.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// What [`topic_ticks`](crate::components::topic_ticks) sent.
pub(crate) fn ticked_topics(ticks: Option<BTreeMap<String, String>>) -> BTreeSet<Topic> {
    ticks.iter().flat_map(BTreeMap::keys).filter_map(|word| word.parse().ok()).collect()
}

/// The system's place with the filters of that query, and without its paging.
pub(crate) fn place_of_query(system: &str, query: &Query) -> Place {
    let is_term = |name: &str| !["from", "to", "zone", "cursor", "page", "at"].contains(&name);
    let terms = query.pairs().iter().filter(|(name, _)| is_term(name));
    terms.fold(Place::of(system).during(query.filter.period), |place, (name, value)| place.with(name, value))
}

pub(crate) fn place_of_extent(system: &str, extent: &Extent) -> Place {
    match extent {
        Extent::Person(person) => Place::of(system).with_person("person", &person.subject, person.issuer.as_deref()),
        Extent::Session(id) => Place::of(system).with("session", id),
        Extent::Period(period) => Place::of(system).during(*period),
    }
}

/// The page that a task or a message leads to.
pub fn path_of(system: Option<&str>, link: Link) -> String {
    let place = Place::of(system.unwrap_or_default());
    match link {
        Link::Matter(Matter::Approval) => "/approvals".into(),
        Link::Matter(Matter::SubjectRequest(number)) => format!("/requests/{number}"),
        Link::Matter(Matter::Access) => place.page("access"),
        Link::Matter(Matter::Hold) => place.page("holds"),
        Link::Matter(Matter::Candidates) => place.page("candidates"),
        Link::Matter(Matter::Incident(index)) => place.incident(index),
        Link::Matter(Matter::Report(index)) => place.prepared_report(index),
        Link::Matter(Matter::Finding(index)) => place.finding(index),
        Link::Record(index) => place.record(index),
        Link::UnauthorisedActions => place.with("authorisation", "unauthorised").records(),
        Link::Findings if system.is_some() => place.page("findings"),
        Link::Findings => "/findings".into(),
        Link::Inbox => "/inbox".into(),
        Link::Account => "/account".into(),
    }
}

/// `next` if it is a path on this server, and otherwise the first page.
pub fn local_path(next: &str) -> &str {
    let is_local = next.starts_with('/') && !next.starts_with("//");
    if is_local && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\') { next } else { "/" }
}

/// The nonce is for the one inline script, which hands the page's data to the browser.
fn set_content_security_policy() {
    let nonce = use_nonce().map(|nonce| format!(" 'nonce-{nonce}'")).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'{nonce}; style-src 'self'; img-src 'self'; \
         font-src 'self'; connect-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; \
         frame-ancestors 'none'"
    );
    if let (Some(response), Ok(policy)) = (use_context::<ResponseOptions>(), policy.parse()) {
        response.insert_header(http::header::CONTENT_SECURITY_POLICY, policy);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sign_in_leads_to_no_other_site() {
        assert_eq!(super::local_path("/systems/a/records?tool=x"), "/systems/a/records?tool=x");
        for next in ["", "https://example.com", "//example.com", "/\\example.com", "/\t/example.com"] {
            assert_eq!(super::local_path(next), "/", "{next:?}");
        }
    }
}
