use leptos::prelude::*;
use whosent_analysis::{Absence, PartState, Record, gaps};
use whosent_evidence::{Attribution, Authorisation, Facts, PartName};

use super::{AttributionBadge, AuthorisationBadge, Time, corrections, is_unopened, outcome_badge};
use crate::{
    Visit,
    links::Place,
    words::{kind, label},
};

#[component]
pub fn RecordTable(place: Place, records: Vec<Record>) -> impl IntoView {
    let has_agents = records.iter().any(has_agent);
    table(records.into_iter().map(|record| row(&place, record, false)).collect(), has_agents, false)
}

/// Each record comes with its system.
pub fn table_across_systems(records: Vec<(String, Record)>) -> AnyView {
    let has_agents = records.iter().any(|(_, record)| has_agent(record));
    table(
        records.into_iter().map(|(system, record)| row(&Place::of(&system), record, true)).collect(),
        has_agents,
        true,
    )
}

fn has_agent(record: &Record) -> bool {
    record.facts.as_ref().is_some_and(|facts| !facts.agents.is_empty())
}

fn table(rows: Vec<AnyView>, has_agents: bool, shows_systems: bool) -> AnyView {
    let headings = ["Record", "Occurred", "Kind", "Person", "Agent", "What", "Outcome"];

    view! {
        <div class="scroll">
            <table class="records" class:no-agents=!has_agents class:across=shows_systems>
                <thead><tr>{headings.map(|text| view! { <th scope="col">{text}</th> }).into_iter().collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn row(place: &Place, record: Record, shows_system: bool) -> AnyView {
    let facts = record.facts.clone().unwrap_or_default();
    let index = record.header.index;
    let href = Visit::may_read(&place.system).then(|| place.record(index));
    let system =
        shows_system.then(|| view! { <div class="clip muted" title=place.system.clone()>{place.system.clone()}</div> });
    let person = record.person.as_ref();
    let judged = facts.authorisation.filter(|&grade| grade != Authorisation::Unknown);
    view! {
        <tr>
            <td><a class="index" href=href aria-label=format!("Record {index}")>{format!("#{index}")}</a>{system}</td>
            <td><Time time=record.header.occurred /></td>
            <td>{kind(&record.header.kind, facts.author)}</td>
            <td>
                <div class="clip" title=person.map(|person| person.subject.clone())>
                    {person.map(|person| person.label().to_owned()).or_else(|| removed(&record, PartName::Person))}
                </div>
                {facts.attribution.map(|grade: Attribution| view! { <AttributionBadge grade=grade /> })}
            </td>
            <td>{facts.agents.split_last().map(|(acted, before)| agent(acted, before))}</td>
            <td>{what(&record, &facts)}{corrections(place, &record.corrections)}</td>
            <td>
                {record.is_damaged().then(|| view! { <span class="badge bad">"Damaged"</span> })}
                {(!facts.contradicts.is_empty()).then(|| view! { <span class="badge bad">"Reports disagree"</span> })}
                {judged.map(|grade| view! { <AuthorisationBadge grade=grade /> })}
                {outcome_badge(&record)}
            </td>
        </tr>
    }
    .into_any()
}

fn removed(record: &Record, part: PartName) -> Option<String> {
    match record.part(part)? {
        PartState::Absent(Absence::Restricted) => Some("Restricted".into()),
        state => state.removed().map(label),
    }
}

/// The one that acted comes first, so that a long chain does not push it out of sight.
fn agent(acted: &str, before: &[String]) -> AnyView {
    let via =
        (!before.is_empty()).then(|| view! { <div class="clip muted">{format!("via {}", before.join(" → "))}</div> });
    view! { <div class="clip">{acted.to_owned()}</div> {via} }.into_any()
}

fn what(record: &Record, facts: &Facts) -> AnyView {
    let object = facts.recipient.as_ref().map(|recipient| format!("→ {recipient}")).or(facts.resource.clone());
    let has_heading = facts.tool.is_some() || object.is_some();
    let heading = view! { <div class="clip"><code>{facts.tool.clone()}</code>" "<bdi>{object}</bdi></div> };
    let text = match &record.summary {
        Some(summary) => Some(summary.text.clone()),
        None if is_unopened(record) => (!has_heading).then(|| "Its text is closed".into()),
        None if record.is_sealed() => Some("Encrypted by the sender; no readable copy exists".into()),
        None => removed(record, PartName::Summary).or(facts.hole.map(|hole| gaps::description(hole.gap).into())),
    };
    view! {
        {has_heading.then_some(heading)}
        <div class=if has_heading { "clip muted" } else { "clamp" }>{text}</div>
    }
    .into_any()
}
