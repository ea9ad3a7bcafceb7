//! What each source sent that was not understood, and so is in no record.

use leptos::prelude::*;

use super::path_piece;
use crate::{
    api::sources::{Source, Unread, load_sources},
    components::{PageHeading, Time, loaded},
    links::Place,
    words::{counted, number},
};

#[component]
pub fn SourcesPage() -> impl IntoView {
    let system = path_piece("system");
    let draw = move |sources: Vec<Source>| {
        let place = Place::of(&system());
        let none = sources.is_empty().then(|| view! { <p class="muted">"No source has sent anything lately."</p> });
        let cards: Vec<AnyView> = sources.into_iter().map(card).collect();
        view! {
            <PageHeading title="Sources" place=place />
            <p class="muted">
                "Whosent counts every span, log event and line that it could not read as something an agent did. "
                "Some are harmless, such as the spans that a program writes about its own steps. Others mean that the record is incomplete. "
                "These counts are the server's word, and are not signed."
            </p>
            {none}
            {cards}
        }
        .into_any()
    };
    loaded(system, load_sources, draw)
}

fn card(Source { name, last_recorded, unread }: Source) -> AnyView {
    let verdict = match unread.iter().map(|unread| unread.count).sum() {
        0 => "All that it sent was understood.".into(),
        total => format!("It sent {} that could not be read.", counted(total, "item")),
    };
    let heard = last_recorded.map(|time| view! { " Its newest record was written at "<Time time=time />"." });
    let row = |Unread { what, count, last }: Unread| {
        view! { <tr><th scope="row"><bdi>{what}</bdi></th><td>{number(count)}</td><td><Time time=last /></td></tr> }
    };
    let headings = ["Not understood", "Count", "Last received"].map(|text| view! { <th scope="col">{text}</th> });
    let table = (!unread.is_empty()).then(|| {
        let rows = unread.into_iter().map(row).collect_view();
        view! { <table><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{rows}</tbody></table> }
    });
    view! {
        <section class="card stack" aria-label=name.clone()>
            <h2><code>{name.clone()}</code></h2>
            <p>{verdict}{heard}</p>
            {table}
        </section>
    }
    .into_any()
}
