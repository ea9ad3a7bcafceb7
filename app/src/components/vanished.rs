//! The logs that this browser knew, and that the server no longer lists.

use leptos::prelude::*;

use super::{Icon, Shape, Watcher, checkpoint_link, confirms, is_live, size_of, watch::watch};
use crate::{Visit, kept::Memory, words::counted};

pub fn vanished_logs(watcher: Watcher) -> AnyView {
    let visit = Visit::current();
    let is_live = is_live();
    let unlisted = move || {
        let known = if is_live.get() && Visit::current().account.is_some() { Memory::systems() } else { Vec::new() };
        known.into_iter().filter(|log| !Visit::lists(log))
    };
    // Where the menu does not list every log, one that is gone shows by failing to prove its history.
    let watched =
        move || unlisted().filter(|log| Visit::may_read(log)).map(|log| watch(log, watcher)).collect::<Vec<AnyView>>();
    let drawn = move || {
        let draw = |log: String| {
            let memory = watcher.memory(&log)?;
            if visit.has_role_in(&log) {
                Some(alarm(log, &memory, watcher))
            } else {
                // Someone else who signs in on this browser is not told what its last reader could see.
                (memory.reader == visit.account).then(|| notice(log, &memory, watcher))
            }
        };
        unlisted().filter(|log| !Visit::may_read(log)).filter_map(draw).collect::<Vec<AnyView>>()
    };
    (watched, drawn).into_any()
}

fn alarm(log: String, memory: &Memory, watcher: Watcher) -> AnyView {
    let kept = counted(size_of(&memory.checkpoint), "record");
    view! {
        <section class="alarm" role="alert" aria-label="History alarm">
            <h2><Icon shape=Shape::Alert />{format!("The log of {log} has vanished")}</h2>
            <p>{format!("This browser kept a signed checkpoint of {kept}. Your role still covers that log, and the server no longer lists it.")}</p>
            <p>"Whosent never deletes a log, so it was removed or hidden by other means. Save the checkpoint: it is the recorder's own signature that the log existed."</p>
            {actions(log, memory, watcher)}
        </section>
    }
    .into_any()
}

/// A server that hides a log can say that the role has ended too, and only the reader knows whether it should have.
fn notice(log: String, memory: &Memory, watcher: Watcher) -> AnyView {
    view! {
        <section class="card stack" aria-label="A log that you no longer read">
            <p class="notice warn">
                <Icon shape=Shape::Alert />
                {format!("The server says that you no longer have a role in {log}, so this browser cannot check that its log is still there. If you did not expect that, save the checkpoint and ask why.")}
            </p>
            {actions(log, memory, watcher)}
        </section>
    }
    .into_any()
}

fn actions(log: String, memory: &Memory, watcher: Watcher) -> AnyView {
    let kept = checkpoint_link("The checkpoint that this browser kept", &format!("{log}-kept"), &memory.checkpoint);
    let forget = move |_| {
        if confirms("This browser then no longer misses the log. Have you saved the checkpoint?") {
            watcher.save(&log, None);
        }
    };
    view! { <div class="actions">{kept} <button on:click=forget>"Forget what this browser saw"</button></div> }
        .into_any()
}
