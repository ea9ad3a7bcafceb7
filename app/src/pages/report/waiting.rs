//! What stands in the place of a long report while the server works it out.

use leptos::{prelude::*, task::spawn_local};

use crate::{api::report::Progress, words::number};

/// Calls `ask` until that gives no more progress, and then has `ended` rise. The server holds each answer back a moment.
/// Only the bar is drawn anew meanwhile, so that the page's forms keep what was typed.
pub fn waiting<Asking: Future<Output = Option<Progress>>>(
    first: Progress,
    ended: RwSignal<u64>,
    ask: impl Fn() -> Asking + Clone + 'static,
) -> AnyView {
    let progress = RwSignal::new(first);
    Effect::new(move || {
        let ask = ask.clone();
        spawn_local(async move {
            while let Some(further) = ask().await {
                let is_left = progress.try_set(further).is_some();
                if is_left {
                    return;
                }
            }
            ended.try_update(|times| *times += 1);
        });
    });
    let read = move || {
        let Progress { done, all } = progress.get();
        format!("{} of {} records have been read. The work stops if you leave this page.", number(done), number(all))
    };
    view! {
        <section class="card stack working" aria-label="Progress">
            <h2>"The report is being worked out"</h2>
            <progress value=move || progress.get().done max=move || progress.get().all.max(1) aria-label="Records read" />
            <p class="muted">{read}</p>
        </section>
    }
    .into_any()
}
