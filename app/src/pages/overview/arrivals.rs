//! How far each live source's events lag.

use leptos::prelude::*;

use crate::{api::overview::arrivals::Source, components::Time, words::counted};

pub fn table(sources: &[Source]) -> Option<AnyView> {
    let row = |Source { name, last, delay_seconds }: Source| {
        view! { <tr><th scope="row"><code>{name}</code></th><td><Time time=last /></td><td>{span(delay_seconds)}</td></tr> }
    };
    let headings = ["Source", "Last heard from", "Longest delay"].map(|text| view! { <th scope="col">{text}</th> });
    (!sources.is_empty()).then(|| {
        view! {
            <section class="card stack" aria-label="Ingest">
                <h2>"How far ingest lags"</h2>
                <p class="muted">"From the time that a source gives an event to its record, among the log's newest thousand. What has not arrived cannot be seen."</p>
                <table><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{sources.iter().cloned().map(row).collect_view()}</tbody></table>
            </section>
        }
        .into_any()
    })
}

fn span(seconds: u64) -> String {
    match seconds {
        0 => "Under a second".into(),
        1..120 => counted(seconds, "second"),
        120..7200 => counted(seconds / 60, "minute"),
        7200..172_800 => counted(seconds / 3600, "hour"),
        _ => counted(seconds / 86_400, "day"),
    }
}
