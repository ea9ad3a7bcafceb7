//! The planned pauses that explain a silence in a report.

use leptos::prelude::*;
use whosent_evidence::Period;

use super::{period_fields, tabs};
use crate::{
    api::report::pauses::{Pauses, PlanPause, WithdrawPause, load_pauses},
    components::{PageHeading, ServerForm, call, field, hidden, loaded, required_field},
    links::Place,
    pages::path_piece,
    time::period_in_words,
};

#[component]
pub fn PausesPage() -> impl IntoView {
    let system = path_piece("system");
    let draw = move |Pauses { all, may_change }| {
        let place = Place::of(&system());
        let none = all.is_empty().then(|| view! { <p class="muted">"No pause has been declared."</p> });
        let item = |(index, period, source, reason): (u64, Period, Option<String>, Option<String>)| {
            let fields = vec![hidden("system", &place.system), hidden("index", index)];
            let question = "Reports will show this stretch as a silence again. Withdraw the pause?";
            let form = may_change.then(|| view! { <ServerForm call={call::<WithdrawPause>()} question=question>{fields}<button class="link">"Withdraw"</button></ServerForm> });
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
            {may_change.then(|| form(&place))}
            <section class="card stack" aria-label="Pauses">{none}<ul class="cases">{items}</ul></section>
        }
        .into_any()
    };
    loaded(system, load_pauses, draw)
}

fn form(place: &Place) -> AnyView {
    let mut fields = Vec::from(period_fields(Period::ALL));
    fields.extend([
        hidden("system", &place.system),
        field("source", "Source, if it is only one", ""),
        required_field("reason", "Reason", "Closed over the new year"),
    ]);
    view! {
        <ServerForm call={call::<PlanPause>()} class="card stack">
            <h2>"Declare a pause"</h2>
            <p class="muted">"A report shows a silence within it as explained. It prints the reason, and says if the pause was declared after it had begun."</p>
            <div class="fields">{fields}</div>
            <div><button class="primary">"Put it on record"</button></div>
        </ServerForm>
    }
    .into_any()
}
