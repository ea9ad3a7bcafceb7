//! The Article 12 report, and the auditor's pages around it.

mod issued;
mod pauses;
mod prepared;
mod reconcile;
mod register;
mod sample;
mod sign_off;
mod waiting;

pub use issued::IssuedPage;
use leptos::prelude::*;
pub use pauses::PausesPage;
pub use prepared::PreparedPage;
pub use reconcile::ReconcilePage;
pub use register::RegisterPage;
pub use sample::SamplePage;
pub use sign_off::SignOffPage;
use whosent_evidence::Period;

use super::system_and_query;
use crate::{
    api::report::{ReportDetails, load_report},
    components::{
        ExportLinks, ExportOptions, PageHeading, PeriodFields, QueryForm, RoleLimit, Time, document, loaded, time_field,
    },
    links::Place,
};

#[component]
pub fn ReportPage() -> impl IntoView {
    let asked = system_and_query();
    let ended = RwSignal::new(0);
    let draw = move |ReportDetails { place, periods, may_export, offers_text, languages, blocks, outdated }| {
        let blocks = match blocks {
            Ok(blocks) => blocks,
            Err(progress) => {
                let (system, query) = untrack(asked);
                let ask = move || {
                    let loading = load_report(system.clone(), Some(query.clone()));
                    async { loading.await.ok()?.blocks.err() }
                };
                return view! {
                    <PageHeading title="Article 12 report" place=place.clone() />
                    {tabs(&place, "report")}
                    {period_form(&place)}
                    {waiting::waiting(progress, ended, ask)}
                }
                .into_any();
            }
        };
        let outdated = outdated.map(|(time, size)| {
            let href = place.with("size", size).page("report");
            view! {
                <p class="notice" role="status">
                    <span>"These figures were worked out at "<Time time=time />", and the log has grown since. "<a href=href>"Bring them up to date"</a>"."</span>
                </p>
            }
        });
        let options = ExportOptions::default();
        let exports =
            may_export.then(|| view! { <ExportLinks place=place.clone() offers_text=offers_text options=options /> });
        view! { <PageHeading title="Article 12 report" place=place.clone()>{exports}</PageHeading>
            {tabs(&place, "report")}
            <RoleLimit periods=periods />
            {period_form(&place)}
            {may_export.then(|| options.fields(languages, true))}
            <p class="muted">"These figures are the server's word; an evidence pack lets you recompute them. Open a record to review it. A PDF from here is a draft: the report to hand in is made under Sign-off."</p>
            {outdated}
            {document(&place, blocks)}
        }
        .into_any()
    };
    loaded(move || (asked(), ended.get()), |((system, query), _)| load_report(system, Some(query)), draw)
}

fn period_form(place: &Place) -> AnyView {
    let period = place.period;
    view! { <QueryForm path=Place::of(&place.system).page("report") class="inline"><PeriodFields period=period /><button>"Apply"</button></QueryForm> }.into_any()
}

fn tabs(place: &Place, current: &str) -> AnyView {
    let system = Place::of(&place.system);
    let period = Place::of(&place.system).during(place.period);
    let tabs = [
        ("report", "Report", &period),
        ("report/sample", "Sample", &period),
        ("report/reconcile", "Reconcile", &period),
        ("report/prepared", "Sign-off", &period),
        ("report/issued", "Issued", &system),
        ("report/pauses", "Pauses", &system),
        ("report/register", "Declaration", &system),
    ];
    let tabs = tabs.map(|(page, text, place)| view! { <a href=place.page(page) aria-current=(page == current).then_some("page")>{text}</a> });
    view! { <nav class="tabs" aria-label="Report">{Vec::from(tabs)}</nav> }.into_any()
}

/// The fields `from` and `to`.
fn period_fields(period: Period) -> [AnyView; 2] {
    [time_field("from", "From", period.from), time_field("to", "Up to", period.to)]
}
