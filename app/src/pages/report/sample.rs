//! A repeatable sample of actions.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use whosent_evidence::{Record, figures::Draw};

use super::tabs;
use crate::{
    Problem,
    account::account_of,
    components::{PageHeading, PeriodFields, QueryForm, Refusal, ServerForm, Time, follow, hidden, loaded},
    links::Place,
    pages::system_and_query,
    words::counted,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Drawn {
    place: Place,
    count: u32,
    word: String,
    draw: Draw,
    may_record: bool,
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
        let whosent_ledger::Sample { draw, actions } = reader.sample(period, count as usize, size, word).await?;
        let actions = actions.into_iter().map(whosent_ledger::Readable::into_record).collect();
        let (place, may_record) = (Place::of(&system).during(period), reader.may_export());
        Ok(Drawn { place, count, word: word.into(), draw, may_record, actions })
    })
    .await
}

/// Returns the page of its first action.
#[server(endpoint = "record-sample")]
async fn record_sample(
    system: String,
    from: Option<String>,
    to: Option<String>,
    count: usize,
    size: u64,
    word: Option<String>,
) -> Result<String, Problem> {
    crate::server::respond(|request| async move {
        let (reader, period) = (request.reader(&system).await?, super::period_typed(from, to, request.zone())?);
        let draw = reader.record_sample(period, count, size, word.unwrap_or_default().trim()).await?;
        Ok(request.continue_at(&step(&Place::of(&system), &draw, draw.actions.first().copied().unwrap_or_default())))
    })
    .await
}

/// A record's page, which leads on through the sample.
fn step(place: &Place, draw: &Draw, index: u64) -> String {
    let indexes: Vec<String> = draw.actions.iter().map(u64::to_string).collect();
    format!("{}?sample={}", place.record(index), indexes.join("."))
}

#[component]
pub fn SamplePage() -> impl IntoView {
    let record = ServerAction::<RecordSample>::new();
    follow(record.value());
    loaded(system_and_query(), |(system, query)| load_sample(system, Some(query)), move |drawn| page(drawn, record))
}

fn page(Drawn { place, count, word, draw, may_record, actions }: Drawn, record: ServerAction<RecordSample>) -> AnyView {
    let Draw { size, root, population, .. } = draw;
    let again = place.with("count", count).with("size", size).with("word", &word).page("report/sample");
    // So that reloading, or copying the address, draws the same after the log has grown.
    let repeatable = again.clone();
    let show_in_address_bar = move || window().history()?.replace_state_with_url(&JsValue::NULL, "", Some(&repeatable));
    Effect::new(move |_| _ = show_in_address_bar());
    let step = |action: &Record| step(&place, &draw, action.header.index);
    let item = |action: &Record| {
        view! {
            <li>
                <div class="step-heading"><a href=step(action)>{format!("Record #{}", action.header.index)}</a><Time time=action.header.occurred /></div>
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
        true => view! { <ServerForm action=record>{fields}<button class="primary">"Put it on record, and step through it"</button></ServerForm> }.into_any(),
        false => view! { <a class="button primary" href=step(first)>"Step through them"</a> }.into_any(),
    });
    view! {
        <PageHeading title="Sample" place=place.clone()>{start}</PageHeading>
        {tabs(&place, "report/sample")}
        <Refusal of=record.value() />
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
