//! A session's steps in order, a page at a time.

use leptos::prelude::*;
use whosent_analysis::session::Step;
use whosent_evidence::{Author, Authorisation, Kind};

use crate::{
    api::session::timeline::{Entry, Timeline},
    components::{AuthorisationBadge, Time, badge_of_outcome, corrections, hole_notice},
    links::Place,
    words::kind,
};

pub fn timeline(place: &Place, Timeline { entries, page, pages, at }: Timeline) -> AnyView {
    let turn = |to: Option<usize>, text: &'static str| {
        to.filter(|&to| to != page && to < pages)
            .map(|to| view! { <a class="button" href=place.with("page", to).page("session")>{text}</a> })
    };
    let session = Place::of(&place.system).with("session", place.term("session").unwrap_or_default());
    let session = place.term("start").map_or_else(|| session.clone(), |start| session.with("start", start));
    view! {
        <section class="card stack" aria-label="Timeline">
            <div class="card-heading"><h2>"Timeline"</h2><span class="muted">"As the server lists them; open a record to verify it."</span></div>
            <ol class="trail">{entries.into_iter().map(|one| entry(&session, one, Some(at))).collect_view()}</ol>
            {(pages > 1).then(|| view! {
                <nav class="paging" aria-label="Pages">
                    <span class="muted">{format!("Page {} of {pages}", page + 1)}</span>
                    {turn(Some(0), "First")}{turn(page.checked_sub(1), "Earlier")}{turn(Some(page + 1), "Later")}{turn(Some(pages - 1), "Last")}
                </nav>
            })}
        </section>
    }
    .into_any()
}

/// `in_timeline` has the record to mark, and is `None` for a copy elsewhere on the page.
pub fn entry(place: &Place, Entry { step, instruction }: Entry, in_timeline: Option<Option<u64>>) -> AnyView {
    let agent = |node: usize, name: String| {
        view! { <a class="party" href=place.with("node", node).page("session")><bdi>{name}</bdi></a> }.into_any()
    };
    let recipient = step.with_answer().find_map(|one| one.recipient.clone());
    let object = match (step.addressee, recipient.or(step.tool.clone())) {
        (Some(node), Some(name)) => Some(agent(node, name)),
        (_, name) => name.map(|name| view! { <code>{name}</code> }.into_any()),
    };
    let instruction = step.instruction.filter(|_| step.is_action() && in_timeline.is_some()).map(|index| {
        let text = instruction.map_or(format!("Relies on #{index}"), |text| format!("Instruction #{index}: {text}"));
        view! { <a class="instruction clip" href=place.record(index)>{text}</a> }
    });
    let is_marked = in_timeline.is_some_and(|at| step.with_answer().any(|one| Some(one.number) == at));
    let id = in_timeline.map(|at| format!("r{}", at.filter(|_| is_marked).unwrap_or(step.number)));
    view! {
        <li id=id aria-current=is_marked.then_some("step")>
            <div class="step-heading">
                <a href=place.record(step.number)>{format!("{} #{}", kind(&step.kind, step.author), step.number)}</a>
                <span>
                    {(step.is(Kind::Prompt) || step.is(Kind::Context)).then_some("to ")}
                    {agent(step.agent, step.agents.last().cloned().unwrap_or("an unnamed agent".into()))}
                    {object.map(|object| view! { " → "{object} })}
                </span>
                {step.resource.clone().map(|resource| view! { <bdi class="muted">{resource}</bdi> })}
                {badges(place, &step)}
                {step.time.map(|time| view! { <Time time=time /> })}
            </div>
            {text(&step)}
            {corrections(place, &step.corrections)}
            {step.with_answer().filter_map(|one| one.hole).map(hole_notice).collect_view()}
            {instruction}
        </li>
    }
    .into_any()
}

fn badges(place: &Place, step: &Step) -> AnyView {
    let has_outcome = step.is_action() || step.has_failed();
    view! {
        {step.is_unauthorised.then(|| view! { <span><AuthorisationBadge grade=Authorisation::Unauthorised /></span> })}
        {has_outcome.then(|| view! { <span>{badge_of_outcome(step.outcome.as_deref())}</span> })}
        {(!step.contradicts.is_empty()).then(|| view! { <span><span class="badge bad">"Reports disagree"</span></span> })}
        {step.retry_of.map(|index| view! { <span><a class="badge" href=place.record(index)>{format!("Retry of #{index}")}</a></span> })}
        {step.answer.as_ref().map(|answer| view! { <a class="muted" href=place.record(answer.number)>"Result"</a> })}
    }
    .into_any()
}

/// What the harness said and what the model thought is long and seldom wanted, so it is folded.
fn text(step: &Step) -> AnyView {
    let is_harness = step.is(Kind::Context) && step.author.is_none_or(|author| author == Author::Harness);
    let text = step.text.clone().map(|text| {
        let start: String = text.chars().take(120).collect();
        let quote = view! { <blockquote tabindex="0">{text}</blockquote> };
        match is_harness || step.is(Kind::Reasoning) {
            true => view! { <details><summary class="clip">{start}</summary>{quote}</details> }.into_any(),
            false => quote.into_any(),
        }
    });
    (text, step.withheld.clone().map(|why| view! { <p class="muted">{why}</p> })).into_any()
}
