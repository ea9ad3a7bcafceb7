//! The Article 12 report, and the auditor's pages around it.

mod issued;
mod register;
mod sample;

pub use issued::IssuedPage;
use leptos::prelude::*;
pub use register::RegisterPage;
pub use sample::SamplePage;
use serde::{Deserialize, Serialize};
use whosent_document::Block;
use whosent_evidence::Period;

use super::system_and_query;
use crate::{
    Problem,
    components::{ExportLinks, PageHeading, PeriodFields, QueryForm, RoleLimit, document, loaded},
    links::Place,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Shown {
    place: Place,
    periods: Vec<Period>,
    may_export: bool,
    offers_text: bool,
    blocks: Vec<Block>,
}

#[server(endpoint = "report")]
async fn load_report(system: String, query: Option<String>) -> Result<Shown, Problem> {
    use crate::server::{occasion, report};
    crate::server::respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &[]).await?;
        let reporting =
            reader.reporting(whosent_ledger::Filter { period: query.filter.period, ..Default::default() })?;
        let occasion =
            occasion(&reader, whosent_report::Form::Page, request.zone(), request.ledger().now(), None).await?;
        Ok(Shown {
            place: Place::of(&system).during(reporting.filter().period),
            periods: reader.periods().into(),
            may_export: reader.may_export(),
            offers_text: reader.text_access() == whosent_ledger::TextAccess::OnRecord,
            blocks: report(&reporting, occasion, drop).await?.document().blocks,
        })
    })
    .await
}

#[component]
pub fn ReportPage() -> impl IntoView {
    let draw = |Shown { place, periods, may_export, offers_text, blocks }| {
        let exports = may_export.then(|| view! { <ExportLinks place=place.clone() offers_text=offers_text /> });
        let period = place.period;
        view! {
            <PageHeading title="Article 12 report" place=place.clone()>{exports}</PageHeading>
            {tabs(&place, "report")}
            <RoleLimit periods=periods />
            <QueryForm path=Place::of(&place.system).page("report") class="inline"><PeriodFields period=period /><button>"Apply"</button></QueryForm>
            <p class="muted">"These figures are the server's word; an evidence pack lets you recompute them. Open a finding's record to mark it as reviewed."</p>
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
        ("report/issued", "Issued", &system),
        ("report/register", "Declaration", &system),
    ];
    let tabs = tabs.map(|(page, text, place)| view! { <a href=place.page(page) aria-current=(page == current).then_some("page")>{text}</a> });
    view! { <nav class="tabs" aria-label="Report">{Vec::from(tabs)}</nav> }.into_any()
}
