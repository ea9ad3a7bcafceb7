//! What waits for the reader, in all of their systems.

use leptos::prelude::*;

use crate::{
    api::{
        inbox::{TaskRow, load_inbox},
        paging::Paging,
    },
    components::{PageHeading, loaded, pager},
    time::{Local, span_in_words},
};

const SOON_SECONDS: i64 = 3 * 86_400;

#[component]
pub fn InboxPage() -> impl IntoView {
    let draw = |(tasks, paging): (Vec<TaskRow>, Option<Paging>)| {
        let body = match tasks.is_empty() {
            true => view! { <section class="card empty"><h2>"Nothing waits for you"</h2><p>"Approvals, reviews, deadlines, reports to sign and the findings that you own appear here."</p></section> }.into_any(),
            false => view! { <section class="card" aria-label="Tasks">{list(tasks)}</section> }.into_any(),
        };
        view! { <PageHeading title="Inbox" /> {paging.map(|paging| pager("/inbox", paging))} {body} }.into_any()
    };
    loaded(super::query_string(), |query| load_inbox(Some(query)), draw)
}

pub fn list(tasks: Vec<TaskRow>) -> AnyView {
    let item = |TaskRow { system, text, href, due }: TaskRow| {
        let (class, state) = match due {
            None => ("badge", "Waiting".into()),
            Some((_, left @ ..0)) => ("badge bad", format!("Overdue by {}", rounded_down(left))),
            Some((_, left @ ..SOON_SECONDS)) => ("badge warn", format!("{} left", rounded_down(left))),
            Some((time, _)) => ("badge", format!("Due {}", Local::of(time).date())),
        };
        view! {
            <li>
                <span><span class=class title=due.map(|(time, _)| Local::of(time).long())>{state}</span></span>
                <a href=href>{text}</a>
                <code class="muted">{system}</code>
            </li>
        }
    };
    view! { <ul class="tasks">{tasks.into_iter().map(item).collect_view()}</ul> }.into_any()
}

/// Nobody should think that they have more time than they do.
fn rounded_down(seconds: i64) -> String {
    let seconds = seconds.unsigned_abs();
    let unit = [86_400, 3600, 60].into_iter().find(|unit| seconds >= 2 * unit).unwrap_or(1);
    span_in_words(seconds - seconds % unit)
}
