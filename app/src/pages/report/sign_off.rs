//! The reports that are being handed in, and the forms that prepare and schedule them.

use leptos::prelude::*;

use super::{period_fields, tabs};
use crate::{
    api::report::sign_off::{Prepare, PreparedList, PreparedRow, Schedule, load_prepared},
    components::{PageHeading, ServerForm, Time, call, choice_field, hidden, leave, loaded},
    pages::system_and_query,
    time::period_in_words,
};

const CADENCES: [(&str, &str); 3] = [("never", "Never"), ("month", "For each month"), ("quarter", "For each quarter")];

#[component]
pub fn SignOffPage() -> impl IntoView {
    let draw = move |page: PreparedList| {
        let place = &page.place;
        let none = page.all.is_empty().then(|| view! { <p class="muted">"No report has been prepared yet."</p> });
        let item = |PreparedRow { index, period, prepared, state }: &PreparedRow| {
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
            {page.may_prepare.then(|| prepare_form(&page))}
            <section class="card stack" aria-label="Prepared reports"><h2>"Prepared reports"</h2>{none}<ul class="cases">{page.all.iter().map(item).collect_view()}</ul></section>
            {schedule_card(&page)}
        }
        .into_any()
    };

    loaded(system_and_query(), |(system, query)| load_prepared(system, Some(query)), draw)
}

fn prepare_form(page: &PreparedList) -> AnyView {
    let mut fields = Vec::from(period_fields(page.place.period));
    fields.extend([
        hidden("system", &page.place.system),
        choice_field("language", "Language", page.languages.clone(), ""),
    ]);
    view! {
        <ServerForm call={leave::<Prepare>()} class="card stack">
            <h2>"Prepare a report"</h2>
            <p class="muted">"This fixes the report at the log's present checkpoint, so finish your samples and reviews first. It then needs its scope, an auditor's conclusion, a response to each finding, and a sign-off."</p>
            <div class="fields">{fields}</div>
            <div><button class="primary">"Prepare it"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn schedule_card(page: &PreparedList) -> AnyView {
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
    let form = page.may_schedule.then(|| view! { <ServerForm call={call::<Schedule>()} class="inline">{fields}<button>"Set the schedule"</button></ServerForm> });
    view! { <section class="card stack" aria-label="Schedule"><h2>"Schedule"</h2><p>{state}</p>{form}</section> }
        .into_any()
}
