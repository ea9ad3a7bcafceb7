//! The web app. The server renders each page, and the same code, as WASM, takes it over in the browser.

mod account;
mod api;
mod components;
mod kept;
mod links;
mod pages;
mod problem;
mod role;
#[cfg(feature = "ssr")]
pub mod server;
mod time;
mod verification;
mod visit;
mod words;

pub use api::lab::LabCase;
use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::{
    components::{Route, Router, Routes},
    path,
};
pub use problem::Problem;
pub use verification::Given;
pub use visit::Visit;
pub use words::connection_code;

use crate::{components::Frame, pages::*};

#[component]
fn App() -> impl IntoView {
    provide_meta_context();
    Visit::share_with_browser();
    view! {
        <Title formatter=|title: String| format!("{title} · Whosent") />
        <Router>
            <Frame>
                <Routes fallback=NotFoundPage>
                    <Route path=path!("") view=page(|| SystemsPage().into_any()) />
                    <Route path=path!("search") view=page(|| SearchPage().into_any()) />
                    <Route path=path!("inbox") view=page(|| InboxPage().into_any()) />
                    <Route path=path!("findings") view=page(|| AllFindingsPage().into_any()) />
                    <Route path=path!("systems/:system/findings") view=page(|| FindingsPage().into_any()) />
                    <Route path=path!("systems/:system/findings/:index") view=page(|| FindingPage().into_any()) />
                    <Route path=path!("sign-in") view=page(|| SignInPage().into_any()) />
                    <Route path=path!("setup/:code") view=page(|| SetupPage().into_any()) />
                    <Route path=path!("invitation/:code") view=page(|| InvitationPage().into_any()) />
                    <Route path=path!("auth/:issuer") view=page(|| ToProviderPage().into_any()) />
                    <Route path=path!("auth/:issuer/callback") view=page(|| FromProviderPage().into_any()) />
                    <Route path=path!("oauth/authorize") view=page(|| ConsentPage().into_any()) />
                    <Route path=path!("my-agents") view=page(|| MyAgentsPage().into_any()) />
                    <Route path=path!("connect") view=page(|| ConnectPage().into_any()) />
                    <Route path=path!("aliases") view=page(|| AliasesPage().into_any()) />
                    <Route path=path!("approvals") view=page(|| ApprovalsPage().into_any()) />
                    <Route path=path!("people") view=page(|| PeoplePage().into_any()) />
                    <Route path=path!("requests") view=page(|| RequestsPage().into_any()) />
                    <Route path=path!("requests/:index") view=page(|| RequestPage().into_any()) />
                    <Route path=path!("verify") view=page(|| VerifyFilePage().into_any()) />
                    <Route path=path!("lab") view=page(|| LabPage().into_any()) />
                    <Route path=path!("account") view=page(|| AccountPage().into_any()) />
                    <Route path=path!("admin") view=page(|| AdminPage().into_any()) />
                    <Route path=path!("admin/issuers") view=page(|| IssuersPage().into_any()) />
                    <Route path=path!("admin/agents") view=page(|| AgentsPage().into_any()) />
                    <Route path=path!("admin/upstreams") view=page(|| UpstreamsPage().into_any()) />
                    <Route path=path!("admin/anchors") view=page(|| AnchorsPage().into_any()) />
                    <Route path=path!("admin/mail") view=page(|| MailPage().into_any()) />
                    <Route path=path!("admin/webhooks") view=page(|| WebhooksPage().into_any()) />
                    <Route path=path!("systems/:system/access") view=page(|| AccessPage().into_any()) />
                    <Route path=path!("systems/:system/holds") view=page(|| HoldsPage().into_any()) />
                    <Route path=path!("systems/:system/policy") view=page(|| PolicyPage().into_any()) />
                    <Route path=path!("systems/:system/expiry") view=page(|| ExpiryPage().into_any()) />
                    <Route path=path!("systems/:system/touched") view=page(|| TouchedPage().into_any()) />
                    <Route path=path!("systems/:system/data") view=page(|| InventoryPage().into_any()) />
                    <Route path=path!("systems/:system/candidates") view=page(|| CandidatesPage().into_any()) />
                    <Route path=path!("systems/:system/affected") view=page(|| AffectedPage().into_any()) />
                    <Route path=path!("systems/:system") view=page(|| OverviewPage().into_any()) />
                    <Route path=path!("systems/:system/records") view=page(|| RecordsPage().into_any()) />
                    <Route path=path!("systems/:system/records/:index") view=page(|| RecordPage().into_any()) />
                    <Route path=path!("systems/:system/sessions") view=page(|| SessionsPage().into_any()) />
                    <Route path=path!("systems/:system/session") view=page(|| SessionPage().into_any()) />
                    <Route path=path!("systems/:system/sources") view=page(|| SourcesPage().into_any()) />
                    <Route path=path!("systems/:system/person") view=page(|| ProfilePage().into_any()) />
                    <Route path=path!("systems/:system/agent") view=page(|| ProfilePage().into_any()) />
                    <Route path=path!("systems/:system/import") view=page(|| UploadPage().into_any()) />
                    <Route path=path!("systems/:system/report") view=page(|| ReportPage().into_any()) />
                    <Route path=path!("systems/:system/report/sample") view=page(|| SamplePage().into_any()) />
                    <Route path=path!("systems/:system/report/pauses") view=page(|| PausesPage().into_any()) />
                    <Route path=path!("systems/:system/report/reconcile") view=page(|| ReconcilePage().into_any()) />
                    <Route path=path!("systems/:system/report/prepared") view=page(|| SignOffPage().into_any()) />
                    <Route path=path!("systems/:system/report/prepared/:index") view=page(|| PreparedPage().into_any()) />
                    <Route path=path!("systems/:system/report/issued") view=page(|| IssuedPage().into_any()) />
                    <Route path=path!("systems/:system/report/register") view=page(|| RegisterPage().into_any()) />
                    <Route path=path!("systems/:system/incidents") view=page(|| IncidentsPage().into_any()) />
                    <Route path=path!("systems/:system/incidents/:index") view=page(|| IncidentPage().into_any()) />
                    <Route path=path!("systems/:system/integrity") view=page(|| IntegrityPage().into_any()) />
                    <Route path=path!("systems/:system/verify") view=page(|| VerifyLogPage().into_any()) />
                </Routes>
            </Frame>
        </Router>
    }
    .into_any()
}

/// With one type for every page, the WASM holds the router's code once.
fn page(view: fn() -> AnyView) -> fn() -> AnyView {
    view
}

/// Takes over the page that the server rendered.
#[cfg(feature = "hydrate")]
pub fn hydrate() {
    leptos::mount::hydrate_body(App);
}
