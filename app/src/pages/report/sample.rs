//! A repeatable sample of actions.

use leptos::prelude::*;
use wasm_bindgen::JsValue;
use whosent_analysis::Record;
use whosent_evidence::SampleDraw;

use super::tabs;
use crate::{
    account::account_of,
    api::report::sample::{RecordSample, SampleDetails, load_sample, record_link},
    components::{PageHeading, PeriodFields, QueryForm, ServerForm, Time, hidden, leave, loaded},
    links::Place,
    pages::system_and_query,
    words::counted,
};

#[component]
pub fn SamplePage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_sample(system, Some(query)), page)
}

fn page(SampleDetails { place, count, word, draw, may_record, actions, reviewed }: SampleDetails) -> AnyView {
    let SampleDraw { size, root, population, .. } = draw;
    let drawn = place.with("count", count).with("size", size).with("word", &word);
    let again = drawn.page("report/sample");
    // So that reloading, or copying the address, draws the same after the log has grown.
    let repeatable = again.clone();
    let show_in_address_bar = move || window().history()?.replace_state_with_url(&JsValue::NULL, "", Some(&repeatable));
    Effect::new(move |_| _ = show_in_address_bar());
    let step = |action: &Record| record_link(&drawn, &draw, action.header.index);
    let item = |action: &Record| {
        view! {
            <li>
                <div class="step-heading"><a href=step(action)>{format!("Record #{}", action.header.index)}</a>{reviewed.contains(&action.header.index).then(|| view! { <span class="badge good">"Reviewed"</span> })}<Time time=action.header.occurred /></div>
                <p>{account_of(action)}</p>
            </li>
        }
    };
    let (items, period): (Vec<_>, _) = (actions.iter().map(item).collect(), place.period);
    let ends =
        [("from", period.from), ("to", period.to)].into_iter().filter_map(|(name, end)| Some(hidden(name, end?)));
    let fields: Vec<AnyView> = ends
        .chain([hidden("system", &place.system), hidden("count", count), hidden("size", size), hidden("word", &word)])
        .collect();
    let start = actions.first().map(|first| match may_record {
        true => view! { <ServerForm call={leave::<RecordSample>()}>{fields}<button class="primary">"Put it on record, and step through it"</button></ServerForm> }.into_any(),
        false => view! { <a class="button primary" href=step(first)>"Step through them"</a> }.into_any(),
    });
    view! {
        <PageHeading title="Sample" place=place.clone()>{start}</PageHeading>
        {tabs(&place, "report/sample")}
        <QueryForm path=Place::of(&place.system).page("report/sample") class="inline">
            <label><span>"Actions"</span><input type="number" name="count" min="1" max="200" value=count /></label>
            <PeriodFields period=period />
            <label><span>"Checkpoint's size"</span><input type="number" name="size" min="1" value=size /></label>
            <label><span>"A word of your own"</span><input name="word" value=word /></label>
            <button>"Draw"</button>
        </QueryForm>
        <section class="card stack" aria-label="Sample">
            <h2>{format!("{} of {}", items.len(), counted(population, "action"))}</h2>
            <p class="muted">
                {format!("Seeded by the checkpoint of {}, root ", counted(size, "record"))}<code>{root.to_string()}</code>
                ". A word of your own keeps whoever runs the server from foreseeing it. The report prints a sample once it is on record. "<a href=again>"This link"</a>" always draws the same."
            </p>
            <ol class="cases">{items}</ol>
        </section>
    }
    .into_any()
}
