//! The planned pauses that explain a silence in a report.

use leptos::prelude::*;
use whosent_evidence::Period;

use super::{period_fields, tabs};
use crate::{
    api::report::pauses::{Pauses, PlanPause, WithdrawPause, load_pauses},
    components::{FormError, PageHeading, ServerForm, ask_first, field, hidden, loaded, successes},
    links::Place,
    pages::path_piece,
    time::period_in_words,
};

#[component]
pub fn PausesPage() -> impl IntoView {
    let system = path_piece("system");
    let plan = ServerAction::<PlanPause>::new();
    let withdraw = ServerAction::<WithdrawPause>::new();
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
            <section class="card stack" aria-label="Pauses">{none}<FormError of=withdraw.value() /><ul class="cases">{items}</ul></section>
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
            <FormError of=plan.value() />
            <div><button class="primary">"Put it on record"</button></div>
        </ServerForm>
    }
    .into_any()
}
