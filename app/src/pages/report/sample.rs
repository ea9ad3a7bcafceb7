//! A repeatable sample of actions.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use whosent_evidence::{Hash, Record};

use super::tabs;
use crate::{
    Problem,
    account::account_of,
    components::{PageHeading, PeriodFields, QueryForm, Time, loaded},
    links::Place,
    pages::system_and_query,
    words::counted,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Drawn {
    place: Place,
    count: u32,
    word: String,
    size: u64,
    root: Hash,
    population: u64,
    actions: Vec<Record>,
}

#[server(endpoint = "sample")]
async fn load_sample(system: String, query: Option<String>) -> Result<Drawn, Problem> {
    crate::server::respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["count", "size", "word"]).await?;
        let (count, word, period) =
            (query.number("count")?.unwrap_or(25), query.value("word").unwrap_or_default().trim(), query.filter.period);
        let size = query
            .value("size")
            .map(|size| size.parse().map_err(|_| Problem::new(400, "size: it must be a number")))
            .transpose()?;
        let whosent_ledger::Sample { size, root, population, actions } =
            reader.sample(period, count as usize, size, word).await?;
        let actions = actions.into_iter().map(whosent_ledger::Readable::into_record).collect();
        Ok(Drawn {
            place: Place::of(&system).during(period),
            count,
            word: word.into(),
            size,
            root,
            population,
            actions,
        })
    })
    .await
}

#[component]
pub fn SamplePage() -> impl IntoView {
    loaded(system_and_query(), |(system, query)| load_sample(system, Some(query)), draw)
}

fn draw(Drawn { place, count, word, size, root, population, actions }: Drawn) -> AnyView {
    let again = place.with("count", count).with("size", size).with("word", &word).page("report/sample");
    // So that reloading, or copying the address, draws the same after the log has grown.
    let repeatable = again.clone();
    let show_in_address_bar = move || window().history()?.replace_state_with_url(&JsValue::NULL, "", Some(&repeatable));
    Effect::new(move |_| _ = show_in_address_bar());
    let indexes: Vec<String> = actions.iter().map(|action| action.header.index.to_string()).collect();
    let step = |action: &Record| format!("{}?sample={}", place.record(action.header.index), indexes.join("."));
    let item = |action: &Record| {
        view! {
            <li>
                <div class="step-heading"><a href=step(action)>{format!("Record #{}", action.header.index)}</a><Time time=action.header.occurred /></div>
                <p>{account_of(action)}</p>
            </li>
        }
    };
    let (items, period): (Vec<_>, _) = (actions.iter().map(item).collect(), place.period);
    let start =
        actions.first().map(|first| view! { <a class="button primary" href=step(first)>"Step through them"</a> });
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
                ". A word of your own keeps the operator from foreseeing it. "<a href=again>"This link"</a>" always draws the same."
            </p>
            <ol class="cases">{items}</ol>
        </section>
    }
    .into_any()
}
