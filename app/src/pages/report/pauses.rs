//! The planned pauses that explain a silence in a report.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_evidence::Period;

use super::{period_fields, tabs};
use crate::{
    Problem,
    components::{PageHeading, Refusal, ServerForm, ask_first, field, hidden, loaded, successes},
    links::Place,
    pages::path_piece,
    time::period_in_words,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Pauses {
    /// Each with its record, period, source and reason.
    all: Vec<(u64, Period, Option<String>, Option<String>)>,
    may_change: bool,
}

#[server(endpoint = "pauses")]
async fn load_pauses(system: String) -> Result<Pauses, Problem> {
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let all = request.ledger().pauses(&by, &system).await?.into_iter();
        Ok(Pauses {
            all: all.map(|one| (one.index, one.period, one.source, one.reason)).collect(),
            may_change: by.governs(&system),
        })
    })
    .await
}

#[server(endpoint = "plan-pause")]
async fn plan_pause(
    system: String,
    from: Option<String>,
    to: Option<String>,
    source: Option<String>,
    reason: Option<String>,
) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let (by, period) = (request.viewer().await?, super::period_typed(from, to, request.zone())?);
        let ends = period.from.zip(period.to).ok_or_else(|| Problem::new(400, "give the pause's start and its end"))?;
        let (source, reason) = (crate::server::filled(source), reason.unwrap_or_default());
        Ok(request.ledger().plan_pause(&by, &system, ends, source.as_deref(), &reason).await.map(drop)?)
    })
    .await
}

#[server(endpoint = "withdraw-pause")]
async fn withdraw_pause(system: String, index: u64) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        Ok(request.ledger().withdraw_pause(&request.viewer().await?, &system, index).await?)
    })
    .await
}

#[component]
pub fn PausesPage() -> impl IntoView {
    let (system, plan, withdraw) =
        (path_piece("system"), ServerAction::<PlanPause>::new(), ServerAction::<WithdrawPause>::new());
    let draw = move |Pauses { all, may_change }| {
        let place = Place::of(&system());
        let none = all.is_empty().then(|| view! { <p class="muted">"No pause has been declared."</p> });
        let item = |(index, period, source, reason): (u64, Period, Option<String>, Option<String>)| {
            let fields = vec![hidden("system", &place.system), hidden("index", index)];
            let question = ask_first("Reports will show this stretch as a silence again. Withdraw the pause?".into());
            let form = may_change.then(|| view! { <ServerForm action=withdraw>{fields}<button class="link" on:click=question>"Withdraw"</button></ServerForm> });
            view! {
                <li>
                    <div class="step-heading"><a href=place.record(index)>{format!("Pause #{index}")}</a>{form}</div>
                    <p>{format!("{}, {}.", source.unwrap_or("All sources".into()), period_in_words(period))}</p>
                    <p>{reason}</p>
                </li>
            }
        };
        let items: Vec<_> = all.into_iter().map(item).collect();
        view! {
            <PageHeading title="Pauses" place=place.clone() />
            {tabs(&place, "report/pauses")}
            {may_change.then(|| form(&place, plan))}
            <section class="card stack" aria-label="Pauses">{none}<Refusal of=withdraw.value() /><ul class="cases">{items}</ul></section>
        }
        .into_any()
    };
    let changes = (successes(plan), successes(withdraw));
    loaded(move || (system(), changes.0.get(), changes.1.get()), |(system, ..)| load_pauses(system), draw)
}

fn form(place: &Place, plan: ServerAction<PlanPause>) -> AnyView {
    let mut fields = Vec::from(period_fields(Period::ALL));
    fields.extend([
        hidden("system", &place.system),
        field("source", "Source, if it is only one", ""),
        field("reason", "Reason", "Closed over the new year"),
    ]);
    view! {
        <ServerForm action=plan class="card stack" resets=true>
            <h2>"Declare a pause"</h2>
            <p class="muted">"A report shows a silence within it as explained. It prints the reason, and says if the pause was declared after it had begun."</p>
            <div class="fields">{fields}</div>
            <Refusal of=plan.value() />
            <div><button class="primary">"Put it on record"</button></div>
        </ServerForm>
    }
    .into_any()
}
