//! Compares a source's own ids or daily counts with the log.

use leptos::prelude::*;
use whosent_evidence::Period;

use super::{period_fields, tabs};
use crate::{
    api::report::reconcile::{Reconcile, load_period},
    components::{Call, PageHeading, ServerForm, blocks, choice_field, field, hidden, lines_field, loaded},
    links::Place,
    pages::system_and_query,
};

#[component]
pub fn ReconcilePage() -> impl IntoView {
    let asked = system_and_query();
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
        let compared = RwSignal::new(None);
        let compare = Call::asking::<Reconcile>(move |found| _ = compared.try_set(Some(found)));
        let found = move || {
            compared.get().map(|found| view! { <section class="card stack document" role="status">{blocks(&shown_in, found)}</section> })
        };
        view! {
            <PageHeading title="Reconcile" place=place.clone() />
            {tabs(&place, "report/reconcile")}
            <ServerForm call=compare class="card stack">
                <p class="muted">"A log cannot show what never reached it. Paste the source's own account of what it sent, and Whosent lists what is missing on either side. Nothing is stored."</p>
                <div class="fields">{fields}</div>
                <div><button class="primary">"Compare"</button></div>
            </ServerForm>
            {found}
        }
        .into_any()
    };
    loaded(asked, |(system, query)| load_period(system, Some(query)), draw)
}
