//! The reports that are being handed in, and the forms that prepare and schedule them.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Timestamp};

use super::{period_fields, tabs};
use crate::{
    Problem,
    components::{PageHeading, Refusal, ServerForm, Time, choice_field, follow, hidden, loaded, successes},
    links::Place,
    pages::system_and_query,
    time::period_in_words,
};

const CADENCES: [(&str, &str); 3] = [("never", "Never"), ("month", "For each month"), ("quarter", "For each quarter")];

#[derive(Clone, Serialize, Deserialize)]
pub struct Prepared {
    place: Place,
    all: Vec<Listed>,
    languages: Vec<(String, String)>,
    may_prepare: bool,
    may_schedule: bool,
    /// Its cadence, language and zone, and the period of the next report.
    schedule: Option<(String, String, String, Period)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Listed {
    index: u64,
    period: Period,
    prepared: Timestamp,
    state: String,
}

#[server(endpoint = "prepared-reports")]
async fn load_prepared(system: String, query: Option<String>) -> Result<Prepared, Problem> {
    use whosent_ledger::PreparedReport;
    crate::server::respond(|request| async move {
        let (by, (reader, query)) = (request.viewer().await?, request.reader_and_query(&system, query, &[]).await?);
        let listed = |(index, report): (u64, PreparedReport)| {
            let state = match (report.issued, report.lacks(), report.is_signed_off()) {
                (Some(_), ..) => "It is issued.".into(),
                (_, Some(lacking), _) => format!("It is a draft, and needs {lacking}."),
                (.., false) => "It is a draft, and is ready to be signed off.".into(),
                _ => "It is signed off, and is ready to be issued.".into(),
            };
            Listed { index, period: report.period(), prepared: report.preparation.basis.time(), state }
        };
        let schedule = reader.report_schedule().await?;
        Ok(Prepared {
            place: Place::of(&system).during(query.filter.period),
            all: reader.prepared_reports().await?.into_iter().map(listed).collect(),
            languages: crate::server::languages(),
            may_prepare: reader.may_export() && !reader.head().is_closed(),
            may_schedule: by.governs(&system) && !reader.head().is_closed(),
            schedule: schedule.and_then(|one| Some((one.cadence.to_string(), one.language, one.zone, one.next?))),
        })
    })
    .await
}

/// Returns the report's page.
#[server(endpoint = "prepare-report")]
async fn prepare(
    system: String,
    from: Option<String>,
    to: Option<String>,
    language: String,
) -> Result<String, Problem> {
    crate::server::respond(|request| async move {
        let (reader, period) = (request.reader(&system).await?, super::period_typed(from, to, request.zone())?);
        let language = language.parse().map_err(|problem: String| Problem::new(400, problem))?;
        let index = crate::server::prepare_report(&reader, period, request.zone(), language).await?;
        Ok(request.continue_at(&Place::of(&system).prepared_report(index)))
    })
    .await
}

#[server(endpoint = "schedule-reports")]
async fn schedule(system: String, cadence: String, language: String) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let (by, cadence) =
            (request.viewer().await?, cadence.parse().map_err(|_| Problem::new(400, "choose how often"))?);
        let language: whosent_report::Language =
            language.parse().map_err(|problem: String| Problem::new(400, problem))?;
        Ok(request.ledger().schedule_reports(&by, &system, cadence, request.zone(), &language.to_string()).await?)
    })
    .await
}

#[component]
pub fn SignOffPage() -> impl IntoView {
    let (prepare, schedule) = (ServerAction::<Prepare>::new(), ServerAction::<Schedule>::new());
    follow(prepare.value());
    let draw = move |page: Prepared| {
        let place = &page.place;
        let none = page.all.is_empty().then(|| view! { <p class="muted">"No report has been prepared yet."</p> });
        let item = |Listed { index, period, prepared, state }: &Listed| {
            view! {
                <li>
                    <div class="step-heading"><a href=place.prepared_report(*index)>{format!("Report #{index}")}</a><Time time={*prepared} /></div>
                    <p>{format!("It covers the records {}. {state}", period_in_words(*period))}</p>
                </li>
            }
        };
        view! {
            <PageHeading title="Reports to hand in" place=place.clone() />
            {tabs(place, "report/prepared")}
            {page.may_prepare.then(|| prepare_form(&page, prepare))}
            <section class="card stack" aria-label="Prepared reports"><h2>"Prepared reports"</h2>{none}<ul class="cases">{page.all.iter().map(item).collect_view()}</ul></section>
            {schedule_card(&page, schedule)}
        }
        .into_any()
    };
    let (asked, changes) = (system_and_query(), successes(schedule));
    loaded(move || (asked(), changes.get()), |((system, query), _)| load_prepared(system, Some(query)), draw)
}

fn prepare_form(page: &Prepared, prepare: ServerAction<Prepare>) -> AnyView {
    let mut fields = Vec::from(period_fields(page.place.period));
    fields.extend([
        hidden("system", &page.place.system),
        choice_field("language", "Language", page.languages.clone(), ""),
    ]);
    view! {
        <ServerForm action=prepare class="card stack">
            <h2>"Prepare a report"</h2>
            <p class="muted">"This fixes the report at the log's present checkpoint, so finish your samples and reviews first. It then needs its scope, an auditor's conclusion, a response to each finding, and a sign-off."</p>
            <div class="fields">{fields}</div>
            <Refusal of=prepare.value() />
            <div><button class="primary" disabled=prepare.pending()>"Prepare it"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn schedule_card(page: &Prepared, schedule: ServerAction<Schedule>) -> AnyView {
    let (cadence, language) =
        page.schedule.as_ref().map_or(("never", ""), |(cadence, language, ..)| (cadence, language));
    let state = page.schedule.as_ref().map_or("No report is scheduled.".into(), |(cadence, _, zone, next)| {
        format!(
            "Whosent prepares a draft after each {cadence} in {zone}. The next is of the records {}.",
            period_in_words(*next)
        )
    });
    let fields = vec![
        hidden("system", &page.place.system),
        choice_field(
            "cadence",
            "Prepare a report",
            CADENCES.map(|(value, text)| (value.into(), text.into())).into(),
            cadence,
        ),
        choice_field("language", "Language of scheduled reports", page.languages.clone(), language),
    ];
    let form = page.may_schedule.then(|| view! { <ServerForm action=schedule class="inline">{fields}<button>"Set the schedule"</button></ServerForm> });
    view! { <section class="card stack" aria-label="Schedule"><h2>"Schedule"</h2><p>{state}</p>{form}<Refusal of=schedule.value() /></section> }.into_any()
}
