//! One module for each page. The server functions that it calls are in the module of the same name under `api`.

mod access;
mod account;
mod admin;
mod affected;
mod aliases;
mod approvals;
mod candidates;
mod connect;
mod consent;
mod expiry;
mod findings;
mod holds;
mod inbox;
mod incidents;
mod integrity;
mod inventory;
mod lab;
mod my_agents;
mod overview;
mod people;
mod policy;
mod provider;
mod record;
mod records;
mod report;
mod requests;
mod search;
mod second_factor;
mod session;
mod sessions;
mod setup;
mod sign_in;
mod sources;
mod systems;
mod touched;
mod upload;
mod verify;

pub use access::AccessPage;
pub use account::AccountPage;
pub use admin::{AdminPage, AgentsPage, AnchorsPage, IssuersPage, MachinesPage, MailPage, UpstreamsPage, WebhooksPage};
pub use affected::AffectedPage;
pub use aliases::AliasesPage;
pub use approvals::ApprovalsPage;
pub use candidates::CandidatesPage;
pub use connect::ConnectPage;
pub use consent::ConsentPage;
pub use expiry::ExpiryPage;
pub use findings::{AllFindingsPage, FindingPage, FindingsPage};
pub use holds::HoldsPage;
pub use inbox::InboxPage;
pub use incidents::{IncidentPage, IncidentsPage};
pub use integrity::IntegrityPage;
pub use inventory::InventoryPage;
pub use lab::LabPage;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_location, use_params_map};
pub use my_agents::MyAgentsPage;
pub use overview::{OverviewPage, ProfilePage};
pub use people::PeoplePage;
pub use policy::PolicyPage;
pub use provider::{FromProviderPage, ToProviderPage};
pub use record::RecordPage;
pub use records::RecordsPage;
pub use report::{
    IssuedPage, PausesPage, PreparedPage, ReconcilePage, RegisterPage, ReportPage, SamplePage, SignOffPage,
};
pub use requests::{RequestPage, RequestsPage};
pub use search::SearchPage;
pub use second_factor::SecondFactorPage;
pub use session::SessionPage;
pub use sessions::SessionsPage;
pub use setup::SetupPage;
pub use sign_in::{InvitationPage, SignInPage};
pub use sources::SourcesPage;
pub use systems::SystemsPage;
pub use touched::TouchedPage;
pub use upload::UploadPage;
pub use verify::{VerifyFilePage, VerifyLogPage};

#[component]
pub fn NotFoundPage() -> impl IntoView {
    #[cfg(feature = "ssr")]
    with_context(|response: &leptos_axum::ResponseOptions| response.set_status(http::StatusCode::NOT_FOUND));
    view! {
        <Title text="Not found" />
        <section class="card empty">
            <h1>"Not found"</h1>
            <p>"There is no page at this address."</p>
            <a class="button" href="/">"Go to the first page"</a>
        </section>
    }
}

fn path_piece(name: &'static str) -> impl Fn() -> String + Copy + Send + Sync {
    let pieces = use_params_map();
    move || pieces.with(|pieces| pieces.get(name).unwrap_or_default())
}

/// The query string of a page that belongs to no system.
fn query_string() -> impl Fn() -> String + Copy + Send + Sync {
    let location = use_location();
    let own = location.pathname.get_untracked();
    // A page that is being left must not load once more, with the next page's query.
    let asked = Memo::new(move |before: Option<&String>| {
        let is_left = location.pathname.get() != own;
        before.filter(|_| is_left).cloned().unwrap_or_else(|| location.search.get())
    });
    move || asked.get()
}

/// The system in the path, and the query string.
fn system_and_query() -> impl Fn() -> (String, String) + Copy + Send + Sync {
    let system = path_piece("system");
    let location = use_location();
    let page = move || location.pathname.with(|path| path.splitn(4, '/').nth(3).map(str::to_owned));
    let own = untrack(page);
    // A page that is being left must not load once more, with the next page's query.
    let asked = Memo::new(move |before: Option<&(String, String)>| {
        let is_left = page() != own;
        before.filter(|_| is_left).cloned().unwrap_or_else(|| (system(), location.search.get()))
    });
    move || asked.get()
}
