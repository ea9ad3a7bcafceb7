//! The Article 12 report, and the auditor's pages around it.

mod issued;
mod pauses;
mod prepared;
mod reconcile;
mod register;
mod sample;
mod sign_off;

pub use issued::IssuedPage;
use leptos::prelude::*;
pub use pauses::PausesPage;
pub use prepared::PreparedPage;
pub use reconcile::ReconcilePage;
pub use register::RegisterPage;
pub use sample::SamplePage;
use serde::{Deserialize, Serialize};
pub use sign_off::SignOffPage;
use whosent_document::Block;
use whosent_evidence::Period;

use super::system_and_query;
use crate::{
    Problem,
    components::{
        ExportLinks, ExportOptions, PageHeading, PeriodFields, QueryForm, RoleLimit, document, loaded, time_field,
    },
    links::Place,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Shown {
    place: Place,
    periods: Vec<Period>,
    may_export: bool,
    offers_text: bool,
    languages: Vec<(String, String)>,
    blocks: Vec<Block>,
}

#[server(endpoint = "report")]
async fn load_report(system: String, query: Option<String>) -> Result<Shown, Problem> {
    use crate::server::{occasion, report};
    crate::server::respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &[]).await?;
        let reporting =
            reader.reporting(whosent_ledger::Filter { period: query.filter.period, ..Default::default() })?;
        let occasion = occasion(&reader, whosent_report::Form::Page, query.zone, request.ledger().now());
        Ok(Shown {
            place: Place::of(&system).during(reporting.filter().period),
            periods: reader.periods().into(),
            may_export: reader.may_export(),
            offers_text: reader.text_access() == whosent_ledger::TextAccess::OnRecord,
            languages: crate::server::languages(),
            blocks: report(&reporting, occasion, &Default::default(), drop).await?.document().blocks,
        })
    })
    .await
}

#[component]
pub fn ReportPage() -> impl IntoView {
    let draw = |Shown { place, periods, may_export, offers_text, languages, blocks }| {
        let options = ExportOptions::default();
        let exports =
            may_export.then(|| view! { <ExportLinks place=place.clone() offers_text=offers_text options=options /> });
        let period = place.period;
        view! {
            <PageHeading title="Article 12 report" place=place.clone()>{exports}</PageHeading>
            {tabs(&place, "report")}
            <RoleLimit periods=periods />
            <QueryForm path=Place::of(&place.system).page("report") class="inline"><PeriodFields period=period /><button>"Apply"</button></QueryForm>
            {may_export.then(|| options.fields(languages, true))}
            <p class="muted">"These figures are the server's word; an evidence pack lets you recompute them. Open a record to review it. A PDF from here is a draft: the report to hand in is made under Sign-off."</p>
            {document(&place, blocks)}
        }
        .into_any()
    };
    loaded(system_and_query(), |(system, query)| load_report(system, Some(query)), draw)
}

fn tabs(place: &Place, current: &str) -> AnyView {
    let (system, period) = (Place::of(&place.system), Place::of(&place.system).during(place.period));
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

/// From a form's two fields, of which either may be blank.
#[cfg(feature = "ssr")]
fn period_typed(from: Option<String>, to: Option<String>, zone: chrono_tz::Tz) -> Result<Period, Problem> {
    use crate::server::filled;
    let from = filled(from).map(|text| whosent_ledger::parse_time(&text, zone)).transpose()?;
    let period = Period { from, to: filled(to).map(|text| whosent_ledger::parse_end(&text, zone)).transpose()? };
    (!period.is_empty()).then_some(period).ok_or_else(|| Problem::new(400, "the period must begin before it ends"))
}

/// The fields that [`period_typed`] reads.
fn period_fields(period: Period) -> [AnyView; 2] {
    [time_field("from", "From", period.from), time_field("to", "Up to", period.to)]
}
