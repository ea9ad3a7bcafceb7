//! Compares a source's own ids or daily counts with the log.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_document::Block;
use whosent_evidence::Period;

use super::{period_fields, tabs};
use crate::{
    Problem,
    components::{PageHeading, Refusal, ServerForm, blocks, choice_field, field, hidden, lines_field, loaded},
    links::Place,
    pages::system_and_query,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    source: String,
    /// `ids` or `counts`.
    sort: String,
    list: String,
}

#[server(endpoint = "reconcilable")]
async fn load_period(system: String, query: Option<String>) -> Result<Period, Problem> {
    crate::server::respond(
        |request| async move { Ok(request.reader_and_query(&system, query, &[]).await?.1.filter.period) },
    )
    .await
}

#[server(endpoint = "reconcile")]
async fn reconcile(
    system: String,
    from: Option<String>,
    to: Option<String>,
    typed: Typed,
) -> Result<Vec<Block>, Problem> {
    use whosent_ledger::Claim;
    crate::server::respond(|request| async move {
        let (reader, period) = (request.reader(&system).await?, super::period_typed(from, to, request.zone())?);
        let claim = if typed.sort == "counts" { Claim::daily_counts(&typed.list) } else { Claim::ids(&typed.list) }?;
        Ok(outcome(reader.reconcile(typed.source.trim(), period, request.zone(), &claim).await?))
    })
    .await
}

#[cfg(feature = "ssr")]
fn outcome(found: whosent_ledger::Reconciled) -> Vec<Block> {
    use whosent_document::{Tone, numbers::number};
    use whosent_report::table;
    const MAX_ROWS: usize = 500;
    let (tone, title) = if found.agrees() { (Tone::Good, "The two agree.") } else { (Tone::Bad, "The two differ.") };
    let mut blocks = vec![Block::Notice(tone, title.into(), found.in_words().join(" "))];
    let lacking = found.not_recorded.iter().map(|id| vec![Tone::Code.cell(id), Tone::Bad.cell("The log")]);
    let extra = found
        .not_at_source
        .iter()
        .map(|(index, id)| vec![vec![Tone::Code.line(id).to_record(*index)], Tone::Warn.cell("Your list")]);
    let ids: Vec<_> = lacking.take(MAX_ROWS).chain(extra.take(MAX_ROWS)).collect();
    blocks.extend((!ids.is_empty()).then(|| table(&[("Id", 70), ("Missing in", 30)], ids)));
    let days = found.days.iter().take(MAX_ROWS).map(|one| {
        [one.day.to_string(), number(one.at_source), number(one.recorded)].map(|text| Tone::Plain.cell(text)).into()
    });
    blocks.extend(
        (!found.days.is_empty()).then(|| table(&[("Day", 50), ("#In your list", 25), ("#In the log", 25)], days)),
    );
    let is_cut = [found.not_recorded.len(), found.not_at_source.len(), found.days.len()]
        .into_iter()
        .any(|count| count > MAX_ROWS);
    blocks.extend(is_cut.then(|| {
        Tone::Quiet
            .paragraph(format!("The first {MAX_ROWS} of each are shown. The command whosent reconcile lists them all."))
    }));
    blocks
}

#[component]
pub fn ReconcilePage() -> impl IntoView {
    let (asked, compare) = (system_and_query(), ServerAction::<Reconcile>::new());
    let system = crate::pages::path_piece("system");
    let draw = move |period: Period| {
        let place = Place::of(&system()).during(period);
        let sorts = [("ids", "Event ids or call ids"), ("counts", "A count of events for each day")];
        let mut fields = vec![
            hidden("system", &place.system),
            field("typed[source]", "The source's name", ""),
            choice_field(
                "typed[sort]",
                "What you have from it",
                sorts.map(|(value, text)| (value.into(), text.into())).into(),
                "ids",
            ),
        ];
        fields.extend(period_fields(period));
        fields.push(lines_field(
            "typed[list]",
            "The list",
            "One id on each line, or a day and its count, such as 2026-12-01,250",
            String::new(),
        ));
        let shown_in = place.clone();
        let found = move || {
            compare.value().get().and_then(Result::ok).map(|found| view! { <section class="card stack document" role="status">{blocks(&shown_in, found)}</section> })
        };
        view! {
            <PageHeading title="Reconcile" place=place.clone() />
            {tabs(&place, "report/reconcile")}
            <ServerForm action=compare class="card stack">
                <p class="muted">"A log cannot show what never reached it. Paste the source's own account of what it sent, and Whosent lists what is missing on either side. Nothing is stored."</p>
                <div class="fields">{fields}</div>
                <Refusal of=compare.value() />
                <div><button class="primary" disabled=compare.pending()>"Compare"</button></div>
            </ServerForm>
            {found}
        }
        .into_any()
    };
    loaded(asked, |(system, query)| load_period(system, Some(query)), draw)
}
