//! The web app. The server renders each page, and the same code, as WASM, takes it over in the browser.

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

use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::{
    components::{Route, Router, Routes},
    path,
};
pub use pages::LabCase;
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
                    <Route path=path!("") view=|| SystemsPage().into_any() />
                    <Route path=path!("sign-in") view=|| SignInPage().into_any() />
                    <Route path=path!("invitation/:code") view=|| InvitationPage().into_any() />
                    <Route path=path!("auth/:issuer") view=|| ToProviderPage().into_any() />
                    <Route path=path!("auth/:issuer/callback") view=|| FromProviderPage().into_any() />
                    <Route path=path!("oauth/authorize") view=|| ConsentPage().into_any() />
                    <Route path=path!("my-agents") view=|| MyAgentsPage().into_any() />
                    <Route path=path!("connect") view=|| ConnectPage().into_any() />
                    <Route path=path!("aliases") view=|| AliasesPage().into_any() />
                    <Route path=path!("people") view=|| PeoplePage().into_any() />
                    <Route path=path!("verify") view=|| VerifyFilePage().into_any() />
                    <Route path=path!("lab") view=|| LabPage().into_any() />
                    <Route path=path!("account") view=|| AccountPage().into_any() />
                    <Route path=path!("admin") view=|| AdminPage().into_any() />
                    <Route path=path!("admin/issuers") view=|| IssuersPage().into_any() />
                    <Route path=path!("admin/agents") view=|| AgentsPage().into_any() />
                    <Route path=path!("admin/upstreams") view=|| UpstreamsPage().into_any() />
                    <Route path=path!("admin/anchors") view=|| AnchorsPage().into_any() />
                    <Route path=path!("admin/webhooks") view=|| WebhooksPage().into_any() />
                    <Route path=path!("systems/:system/access") view=|| AccessPage().into_any() />
                    <Route path=path!("systems/:system/holds") view=|| HoldsPage().into_any() />
                    <Route path=path!("systems/:system/policy") view=|| PolicyPage().into_any() />
                    <Route path=path!("systems/:system") view=|| OverviewPage().into_any() />
                    <Route path=path!("systems/:system/records") view=|| RecordsPage().into_any() />
                    <Route path=path!("systems/:system/records/:index") view=|| RecordPage().into_any() />
                    <Route path=path!("systems/:system/sessions") view=|| SessionsPage().into_any() />
                    <Route path=path!("systems/:system/session") view=|| SessionPage().into_any() />
                    <Route path=path!("systems/:system/person") view=|| ProfilePage().into_any() />
                    <Route path=path!("systems/:system/agent") view=|| ProfilePage().into_any() />
                    <Route path=path!("systems/:system/import") view=|| UploadPage().into_any() />
                    <Route path=path!("systems/:system/report") view=|| ReportPage().into_any() />
                    <Route path=path!("systems/:system/report/sample") view=|| SamplePage().into_any() />
                    <Route path=path!("systems/:system/report/issued") view=|| IssuedPage().into_any() />
                    <Route path=path!("systems/:system/report/register") view=|| RegisterPage().into_any() />
                    <Route path=path!("systems/:system/incidents") view=|| IncidentsPage().into_any() />
                    <Route path=path!("systems/:system/incidents/:index") view=|| IncidentPage().into_any() />
                    <Route path=path!("systems/:system/integrity") view=|| IntegrityPage().into_any() />
                    <Route path=path!("systems/:system/verify") view=|| VerifyLogPage().into_any() />
                </Routes>
            </Frame>
        </Router>
    }
    .into_any()
}

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(App);
}
