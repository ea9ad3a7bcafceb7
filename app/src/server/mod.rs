//! The app's side of the server: the document around each page, and what server functions know of a request.

mod documents;
mod exports;
mod hand_in;
mod inventory;
mod letter;
mod query;
mod request;
mod typesetting;

use std::{pin::Pin, sync::Arc};

pub use documents::{incident_file, occasion, report};
pub use exports::Exports;
pub(crate) use hand_in::prepared_report;
pub use hand_in::{Edition, issue_report, prepare_due_reports, prepare_report, prepared_pdf};
pub use inventory::inventory_document;
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;
use leptos_meta::MetaTags;
pub use letter::letter;
pub use query::Query;
pub(crate) use query::place_of;
pub use request::Request;
pub(crate) use request::respond;
pub use typesetting::typeset;
use whosent_identity::Authority;
use whosent_ledger::{Ledger, Secret, Upstream};

pub use crate::links::sign_in as sign_in_link;
use crate::{App, LabCase, Visit};

/// Every page and server function needs this as context.
#[derive(Clone)]
pub struct Site {
    pub ledger: Ledger,
    pub authority: Authority,
    /// Where people reach the server, with no slash at the end.
    pub address: String,
    pub assets: String,
    pub exports: Exports,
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
                <script type="module" src=format!("{assets}/start.js")></script>
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

pub fn invitation_link(address: &str, code: &Secret) -> String {
    format!("{address}/invitation/{}", code.expose())
}

/// A form's field without the space around it, unless it was left blank.
pub(crate) fn filled(field: Option<String>) -> Option<String> {
    field.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// The code and the name of each language that a report can be written in.
pub(crate) fn languages() -> Vec<(String, String)> {
    whosent_report::Language::all().into_iter().map(|language| (language.to_string(), language.name())).collect()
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
