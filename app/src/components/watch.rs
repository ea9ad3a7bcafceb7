//! The browser as a witness: it remembers each log's last checkpoint, and demands proof that the log extends it.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use whosent_evidence::{
    SignedCheckpoint,
    verify::{Status, Verdict},
};

use super::{Icon, Shape, confirms};
use crate::{
    Visit,
    kept::{Conflict, Memory},
    links::Place,
    verification::{Bundle, Given, Job, State, verify},
    words::{counted, sentence},
};

#[derive(Clone, Copy, Default)]
pub struct Watcher {
    /// A system, and the checkpoint behind something that a page has shown as verified.
    shown: RwSignal<Option<(String, String)>>,
    changes: RwSignal<u64>,
}

impl Watcher {
    /// Otherwise a server could prove one history to the watch and show pages from another.
    pub fn compare(self, system: &str, verdict: &Verdict) {
        let log = verdict.log.as_ref().filter(|_| verdict.status != Status::Failed);
        if let Some(log) = log.filter(|log| Memory::of(system).is_none_or(|memory| memory.checkpoint != log.checkpoint))
        {
            self.shown.set(Some((system.into(), log.checkpoint.clone())));
        }
    }

    /// Whatever reads this runs again when it changes.
    pub fn memory(self, system: &str) -> Option<Memory> {
        self.changes.track();
        Memory::of(system)
    }

    pub(super) fn save(self, system: &str, memory: Option<&Memory>) {
        Memory::save(system, memory);
        self.changes.update(|changes| *changes += 1);
    }
}

/// Checks the log when the reader enters its pages, or the first page if the log is known. It draws only an alarm.
pub fn watch(system: String, watcher: Watcher) -> AnyView {
    let system = StoredValue::new(system);
    let path = use_location().pathname;
    let is_live = super::is_live();
    let is_wanted = Memo::new(move |_| {
        let path = path.get();
        let system = system.get_value();
        crate::links::system_in(&path) == Some(&system) || (path == "/" && Memory::of(&system).is_some())
    });
    let asked = StoredValue::new(Vec::new());
    let unproven = RwSignal::new(None);
    let state = verify(move || {
        let system = system.get_value();
        let shown = watcher.shown.get();
        let memory = Memory::of(&system);
        if !is_wanted.get() || memory.as_ref().is_some_and(|memory| memory.conflict.is_some()) {
            return None;
        }
        let (key, remembered) = memory.map(|memory| (memory.key, memory.checkpoint)).unzip();
        let kept: Vec<String> =
            remembered.into_iter().chain(shown.filter(|(of, _)| *of == system).map(|(_, note)| note)).collect();
        let url =
            kept.iter().fold(Place::of(&system), |place, note| place.with("since", size_of(note))).api("consistency");
        asked.set_value(kept.clone());
        Some(Job { bundle: Bundle::Outline(url), given: Given { key, kept, ..Given::default() }, system: Some(system) })
    });
    Effect::new(move || match state.get() {
        Some(State::Verdict(verdict)) => {
            unproven.set(settle(watcher, &system.get_value(), &asked.get_value(), &verdict))
        }
        Some(State::Error(cause)) if Memory::of(&system.get_value()).is_some() => unproven.set(Some(cause)),
        _ => {}
    });
    let drawn = move || {
        let system = system.get_value();
        match is_live.get().then(|| watcher.memory(&system)).flatten() {
            Some(Memory { checkpoint, conflict: Some(conflict), .. }) => {
                Some(alarm(system, checkpoint, conflict, watcher))
            }
            _ => unproven.get().map(|cause| no_proof(&system, &cause)),
        }
    };
    drawn.into_any()
}

/// Remembers a pass or a conflict. Returns any other problem.
fn settle(watcher: Watcher, system: &str, asked: &[String], verdict: &Verdict) -> Option<String> {
    let unmatched = (verdict.earlier_checkpoints < asked.len() as u64).then(|| match &verdict.log {
        Some(log) if asked.iter().any(|note| size_of(note) > log.size) => {
            format!("the log now has only {}", counted(log.size, "record"))
        }
        _ => "the server's answer does not prove that the log extends it".into(),
    });
    let problem = verdict.failures.first().map(|failure| failure.problem.to_string()).or(unmatched);
    match (Memory::of(system), problem, &verdict.log) {
        (Some(Memory { conflict: Some(_), .. }), ..) | (_, None, None) => {}
        // What is no bundle at all, such as a proxy's error page, is no contradiction.
        (None, Some(problem), _) | (_, Some(problem), None) => return Some(problem),
        (Some(memory), Some(problem), Some(log)) => {
            let mut checkpoints: Vec<String> = asked.iter().cloned().chain([log.checkpoint.clone()]).collect();
            checkpoints.retain(|note| *note != memory.checkpoint);
            checkpoints.dedup();
            watcher.save(system, Some(&Memory { conflict: Some(Conflict { problem, checkpoints }), ..memory }));
        }
        // Another tab has moved on meanwhile, to a checkpoint that this proof says nothing of.
        (Some(memory), None, _) if !asked.contains(&memory.checkpoint) => {}
        (_, None, Some(log)) => {
            watcher.save(
                system,
                Some(&Memory {
                    key: log.key.clone(),
                    checkpoint: log.checkpoint.clone(),
                    conflict: None,
                    reader: with_context(|visit: &Visit| visit.account.clone()).flatten(),
                }),
            );
        }
    }
    None
}

pub fn size_of(note: &str) -> u64 {
    note.parse::<SignedCheckpoint>().map_or(0, |note| note.claimed().size)
}

/// The file is made here, from what this browser verified.
pub fn checkpoint_link(text: &'static str, name: &str, note: &str) -> AnyView {
    let href = format!("data:text/plain;charset=utf-8,{}", js_sys::encode_uri_component(note));
    view! { <a class="button" href=href download=format!("{name}-{}.checkpoint", size_of(note))><Icon shape=Shape::Download />{text}</a> }.into_any()
}

fn alarm(system: String, kept: String, conflict: Conflict, watcher: Watcher) -> AnyView {
    let title = format!("The log of {} is not the one that this browser saw", Visit::title_of(&system));
    let shown: Vec<AnyView> = conflict
        .checkpoints
        .iter()
        .map(|note| checkpoint_link("The checkpoint shown now", &format!("{system}-shown"), note))
        .collect();
    let kept_link = checkpoint_link("The checkpoint that this browser kept", &format!("{system}-kept"), &kept);
    let forget = move |_| {
        if confirms("This browser then trusts the log as it is now. Have you saved the checkpoints?") {
            watcher.save(&system, None);
            watcher.shown.set(None);
        }
    };
    view! {
        <section class="alarm" role="alert" aria-label="History alarm">
            <h2><Icon shape=Shape::Alert />{title}</h2>
            <p>{format!("It kept a signed checkpoint of {}. {}", counted(size_of(&kept), "record"), sentence(&conflict.problem))}</p>
            <p>"The log was rewritten, cut short, replaced, or restored from an older backup. Do not rely on its pages. Save both checkpoints: they are the recorder's own signatures."</p>
            <div class="actions">{kept_link} {shown} <button on:click=forget>"Forget what this browser saw"</button></div>
        </section>
    }
    .into_any()
}

fn no_proof(system: &str, cause: &str) -> AnyView {
    view! {
        <section class="alarm" role="alert" aria-label="History alarm">
            <h2><Icon shape=Shape::Alert />{format!("The server has not proven the history of {}", Visit::title_of(system))}</h2>
            <p>{sentence(cause)}" Reload the page. If this stays, do not rely on this log's pages."</p>
        </section>
    }
    .into_any()
}
