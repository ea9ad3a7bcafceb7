//! One search over all of a reader's systems.

mod keeping;

use leptos::prelude::*;

use super::{query_string, records::choices};
use crate::{
    Visit,
    api::search::{Results, load_search},
    components::{PageHeading, PeriodFields, QueryForm, filled_field, loaded, table_across_systems},
    links::Place,
    words::counted,
};

#[component]
pub fn SearchPage() -> impl IntoView {
    loaded(query_string(), |query| load_search(Some(query)), draw)
}

fn draw(results: Results) -> AnyView {
    let form = form(&results.place);
    let closed = closed_text(&results);
    let keeping = keeping::keeping(&results);
    view! { <PageHeading title="Search" /> {form} {closed} {matches(results)} {keeping} }.into_any()
}

fn form(place: &Place) -> AnyView {
    let term = |name| place.term(name).map(str::to_owned);
    let is_filtered = place.clone().without("q").search() != "/search";
    let systems =
        Visit::current().logs.into_iter().map(|(name, title)| view! { <option value=name label=title></option> });
    let typed = [("agent", "Agent"), ("tool", "Tool")].map(|(name, text)| filled_field(name, text, "", term(name)));
    // A link can bring these along, and they must be seen in order to be taken away.
    let brought = [
        ("person", "Person"),
        ("about", "Affected person"),
        ("issuer", "Issuer"),
        ("resource", "Resource"),
        ("session", "Session"),
        ("trace", "Trace"),
        ("token", "Token"),
    ];
    let brought = Vec::from_iter(
        brought.into_iter().filter_map(|(name, text)| Some(filled_field(name, text, "", Some(term(name)?)))),
    );
    let (words, system, period, chosen) = (term("q"), place.system.clone(), place.period, choices(place));
    view! {
        <QueryForm path="/search".into() class="card stack">
            <div class="search-box">
                <input type="search" name="q" value=words aria-label="Words to find" placeholder="A case number, a name, a tool, part of a resource…" autocomplete="off" spellcheck="false" />
                <button class="primary">"Search"</button>
            </div>
            <details open=is_filtered>
                <summary>"Filters"</summary>
                <div class="filters">
                    <label><span>"System"</span><input name="system" value=system list="systems" placeholder="All of yours" autocomplete="off" /></label>
                    <datalist id="systems">{systems.collect_view()}</datalist>
                    <PeriodFields period=period />
                    {Vec::from(typed)}
                    {brought}
                    {chosen}
                </div>
            </details>
        </QueryForm>
    }
    .into_any()
}

fn closed_text(Results { place, with_text, closed, closed_count, .. }: &Results) -> Option<AnyView> {
    place.term("q")?;
    if *with_text {
        return Some(
            view! { <p class="notice">"This search read the system's closed text too, and that is on record."</p> }
                .into_any(),
        );
    }
    let system = |(name, is_offered): &(String, bool)| {
        let href = place.in_system(name).with("text", "include").search();
        match is_offered {
            true => view! { <a href=href>{format!("Search the text of {name}, on record")}</a> }.into_any(),
            false => view! { <span class="muted">{format!("The text of {name} needs a grant")}</span> }.into_any(),
        }
    };
    let text = format!(
        "What people and agents wrote is closed in {}, and was searched only where you have opened it.",
        counted(*closed_count as u64, "system")
    );
    let more = (*closed_count > closed.len())
        .then(|| view! { <span class="muted">"For another, choose it under Filters."</span> });
    (*closed_count > 0).then(|| {
        view! { <p class="notice why"><span>{text}</span>{closed.iter().map(system).collect_view()}{more}</p> }
            .into_any()
    })
}

fn matches(Results { place, with_text, records, is_first_page, next, .. }: Results) -> AnyView {
    let Some(records) = records else { return help("Search the records of all your systems") };
    if records.is_empty() {
        return help("No record that you may read matches");
    }
    let count = counted(records.len() as u64, "record");
    let count = if is_first_page && next.is_none() { count } else { format!("{count} on this page") };
    let only = records
        .first()
        .map(|(system, _)| system)
        .filter(|&first| next.is_none() && records.iter().all(|(system, _)| system == first));
    let within = Some(&place.system).filter(|system| !system.is_empty()).or(only).filter(|_| !with_text).map(|system| {
        let place = place.in_system(system);
        view! { <span class="actions"><a href=place.page("touched")>"What these touched"</a><a href=place.records()>"List and export them"</a></span> }
    });
    let place = if with_text { place.with("text", "include") } else { place };
    view! {
        <section class="card flush" aria-label="Matches">
            <div class="card-heading"><h2 role="status">{count}</h2>{within}</div>
            {table_across_systems(records)}
            <nav class="paging" aria-label="Pages">
                <span class="muted">"Newest first. Open a record to verify it."</span>
                {(!is_first_page).then(|| view! { <a class="button" href=place.search()>"Newest"</a> })}
                {next.map(|cursor| view! { <a class="button" href=place.with("cursor", cursor).search()>"Older"</a> })}
            </nav>
        </section>
    }
    .into_any()
}

fn help(title: &'static str) -> AnyView {
    view! {
        <section class="card empty">
            <h2>{title}</h2>
            <p>"A record matches if it has each of your words, or a word that begins so. Letter case and accents do not count. Put words in quotes to find exactly them."</p>
            <p>"To find someone by their name is a look at that person, and goes on record."</p>
        </section>
    }
    .into_any()
}
