//! One record: who directed it, what led to it, and the browser's own check of both.

mod casework;
mod chain;
mod checks;
mod correction;
mod details;
mod guarded;
mod reports;
mod tokens;
mod trail;

use leptos::{either::Either, prelude::*};
use whosent_evidence::verify::Status;

use self::trail::Trail;
use super::path_piece;
use crate::{
    api::record::{RecordDetails, load_record},
    components::{PageHeading, RecordTable, TextOf, corrections, is_live, is_unopened, loaded, text_opener},
    kept::kept_issuers,
    links::Place,
    verification::State,
    words::label,
};

#[component]
pub fn RecordPage() -> impl IntoView {
    let system = path_piece("system");
    let index = path_piece("index");
    // What was asked for comes from the address bar, so that no answer can pass as another record's.
    let draw = move |answer| draw(Place::of(&system()), index(), answer);
    loaded(move || (system(), index()), |(system, index)| load_record(system, index), draw)
}

fn draw(place: Place, index: String, answer: RecordDetails) -> AnyView {
    let trail = index.parse().ok().and_then(|index| Trail::read(&answer.proof, index, &answer.parts));
    let title = match &trail {
        Some(trail) => format!("{} #{index}", label(&trail.record.header.kind)),
        None => format!("Record #{index}"),
    };
    let issuers = kept_issuers();
    let (checks, state) =
        checks::checks(&place, answer.proof, trail.as_ref().map(|trail| trail.record.clone()), issuers);
    let has_failed = move || matches!(state.get(), State::Verdict(verdict) if verdict.status == Status::Failed);
    let record = trail.as_ref().map(|trail| &trail.record);
    let guarded = record.and_then(|record| guarded::guarded(&place, record, answer.rights));
    let eraser = record.filter(|_| answer.rights.governs).map(|record| guarded::eraser(&place, record));
    let corrector = record.filter(|_| answer.rights.governs).and_then(|record| correction::form(&place, record));
    let closed = trail.as_ref().and_then(|trail| trail.all().find(|record| is_unopened(record)));
    let opener = closed.map(|record| text_opener(&place.system, TextOf::Record(record.header.index)));
    let reviews = record.and_then(|record| casework::reviews(&place, record, &answer.casework));
    let stepper = casework::stepper(&place, &index);
    let pin = record.and_then(|record| casework::pin(&place, record, answer.casework));
    let heading_in = place.clone();
    let story_in = place.clone();
    let heading = redrawn(move || view! { <PageHeading title=title.clone() place=heading_in.clone() /> }.into_any());
    let story = redrawn(move || {
        let story =
            story(&story_in, trail.as_ref(), trail.as_ref().and_then(|trail| tokens::tokens(trail, state, issuers)));
        view! { <div class="stack" class:rejected=has_failed>{story}</div> }.into_any()
    });
    let more = if answer.has_more_effects { " Only the first are listed." } else { "" };
    let effects = (!answer.effects.is_empty()).then(|| {
        view! {
            <section class="card flush">
                <div class="card-heading">
                    <h2>"What came of it"</h2>
                    <span class="muted">{format!("As the server lists them; open one to verify it.{more}")}</span>
                </div>
                <RecordTable place=place.clone() records=answer.effects />
            </section>
        }
    });
    view! { {heading} {stepper} {opener} <div class="record">{story} {checks}</div> {guarded} {reviews} {pin} {effects} {corrector} {eraser} }.into_any()
}

/// Hydration keeps the server's text unread. So that a verdict stands only beside what the proof says, the browser
/// throws those elements away and draws them itself.
fn redrawn(draw: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let is_live = is_live();
    (move || if is_live.get() { Either::Right(draw()) } else { Either::Left(draw()) }).into_any()
}

fn story(place: &Place, trail: Option<&Trail>, tokens: Option<AnyView>) -> AnyView {
    let Some(trail) = trail else {
        return view! {
            <section class="card empty">
                <h2>"This record cannot be read"</h2>
                <p>"The server's answer holds no sound header for it."</p>
            </section>
        }
        .into_any();
    };
    let steps = trail::steps(place, trail);
    let reports = reports::reports(place, trail);
    (
        corrections(place, &trail.record.corrections),
        chain::chain(place, &trail.record, trail.token()),
        tokens,
        steps,
        reports,
        details::details(place, trail),
    )
        .into_any()
}
