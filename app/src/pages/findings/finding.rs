//! One finding: what it means, its examples and history, and the forms that handle it.

use leptos::prelude::*;
use strum::VariantArray;
use whosent_analysis::{
    Record,
    findings::{Rule, Severity, Status},
};

use super::{severity_badge, status_in_words};
use crate::{
    api::findings::{AssignFinding, ChangeFinding, FindingDetails, FindingRow, load_finding},
    components::{
        PageHeading, RecordTable, ServerForm, Time, call, choice_field, hidden, loaded, required_field, sparkline,
        time_field,
    },
    links::Place,
    pages::path_piece,
    words::{label, number},
};

#[component]
pub fn FindingPage() -> impl IntoView {
    let system = path_piece("system");
    let index = path_piece("index");
    loaded(move || (system(), index()), |(system, index)| load_finding(system, index), draw)
}

fn draw(shown: FindingDetails) -> AnyView {
    let row = &shown.row;
    let place = Place::of(&row.system);
    let title =
        row.subject.as_ref().map_or(row.rule.title().into(), |subject| format!("{}: {subject}", row.rule.title()));
    let forms = row.may_change.then(|| view! { <div class="stack">{forms(&shown)}</div> });
    let cards = vec![particulars(&place, &shown), history(&place, &shown.history)];
    let examples = (!shown.examples.is_empty()).then(|| {
        let heading = if row.rule == Rule::SilentSource { "Its last record before each silence" } else { "Examples" };
        view! {
            <section class="card flush" aria-label="Examples">
                <div class="card-heading"><h2>{heading}</h2></div>
                <RecordTable place=place.clone() records=shown.examples.clone() />
            </section>
        }
    });
    view! {
        <PageHeading title=title place=place.clone()><a class="button" href=place.page("findings")>"All findings"</a></PageHeading>
        <div class="incident"><div class="stack">{cards}</div>{forms}</div>
        {examples}
    }
    .into_any()
}

fn particulars(place: &Place, FindingDetails { row, incident, .. }: &FindingDetails) -> AnyView {
    let file = incident
        .map(|file| view! { <dt>"Incident"</dt><dd><a href=place.incident(file)>{format!("File #{file}")}</a></dd> });
    let due = (row.status == Status::Open).then(|| view! { <dt>"Due"</dt><dd>{row.state()}</dd> });
    let (href, text) = way_on(place, row);
    view! {
        <section class="card stack" aria-label="Finding">
            <p class="sentence">{row.rule.meaning()}</p>
            <dl class="facts">
                <dt>"Status"</dt><dd>{status_in_words(row.status)}</dd>
                <dt>"Severity"</dt><dd>{severity_badge(row.severity)}</dd>
                <dt>"Owner"</dt><dd>{row.owner.clone().unwrap_or_else(|| "Nobody".into())}</dd>
                {due}
                {file}
                <dt>"Times seen"</dt><dd>{number(row.count)}</dd>
                <dt>"First seen"</dt><dd><Time time=row.first /></dd>
                <dt>"Last seen"</dt><dd><Time time=row.last /></dd>
                <dt>"Last 30 days"</dt><dd>{sparkline(&row.trend)}</dd>
            </dl>
            <div><a class="button" href=href>{text}</a></div>
        </section>
    }
    .into_any()
}

fn way_on(place: &Place, row: &FindingRow) -> (String, &'static str) {
    let of_tool = row.subject.as_ref().map_or_else(|| place.clone(), |tool| place.with("tool", tool));
    match row.rule {
        Rule::Unauthorised => (of_tool.with("authorisation", "unauthorised").records(), "List these actions"),
        Rule::RepeatedlyDenied => (of_tool.with("outcome", "denied").records(), "List the denied calls"),
        Rule::NewTool | Rule::ChangedTool => (of_tool.records(), "List this tool's records"),
        Rule::NoPerson => {
            (place.with("attribution", "none").with("kind", "action").records(), "List all actions with no person")
        }
        Rule::SilentSource | Rule::SilentMachine | Rule::LateSource | Rule::NotUnderstood => {
            (place.page("sources"), "See the sources")
        }
        Rule::FailingAnchor | Rule::OtherHistory => (place.page("integrity"), "See the anchors"),
        Rule::TeamRule => (place.page("findings"), "See the rules"),
        Rule::DamagedRecord | Rule::FailedCheck => (place.verify(), "Verify the log"),
        Rule::NewModel | Rule::Contradiction | Rule::LaggingSiem => (place.overview(), "See the overview"),
    }
}

fn history(place: &Place, records: &[Record]) -> AnyView {
    let item = |record: &Record| {
        let index = record.header.index;
        let text = record.summary.as_ref().map(|summary| summary.text.clone());
        view! { <li><div class="step-heading"><a href=place.record(index)>{format!("Record #{index}")}</a><Time time=record.header.occurred /></div><p>{text}</p></li> }
    };
    view! { <section class="card stack" aria-label="History"><h2>"History"</h2><ul class="cases">{records.iter().rev().map(item).collect_view()}</ul></section> }.into_any()
}

fn forms(shown: &FindingDetails) -> Vec<AnyView> {
    let row = &shown.row;
    let step = |step: &'static str, reason: Option<&'static str>, button: &'static str| {
        let mut fields = vec![hidden("system", &row.system), hidden("index", row.index), hidden("step", step)];
        fields.extend(reason.map(|text| required_field("reason", text, "")));
        view! { <ServerForm call={call::<ChangeFinding>()} class="card stack">{fields}<div><button>{button}</button></div></ServerForm> }.into_any()
    };
    let is_open = row.status == Status::Open;
    let forms = [
        (row.status != Status::Closed).then(|| assignment(shown)),
        (row.status != Status::Closed)
            .then(|| step("close", Some("What was done. It reopens if it recurs"), "Close it")),
        (is_open && shown.may_accept).then(|| step("accept", Some("Why it can be tolerated"), "Accept it for 90 days")),
        is_open.then(|| step("incident", None, "Make it an incident")),
        (!is_open).then(|| step("reopen", None, "Open it again")),
    ];
    forms.into_iter().flatten().collect()
}

fn assignment(FindingDetails { row, owners, history, .. }: &FindingDetails) -> AnyView {
    let present = row.owner.iter().filter(|owner| !owners.contains(owner));
    let names = owners.iter().chain(present).map(|name| (name.clone(), name.clone()));
    let severities = Severity::VARIANTS.iter().map(|severity| (severity.to_string(), label(&severity.to_string())));
    let fields = vec![
        hidden("system", &row.system),
        hidden("index", row.index),
        hidden("version", history.last().map_or(row.index, |newest| newest.header.index)),
        choice_field(
            "owner",
            "Owner",
            [(String::new(), "Nobody".into())].into_iter().chain(names).collect(),
            row.owner.as_deref().unwrap_or_default(),
        ),
        choice_field("severity", "Severity", severities.collect(), &row.severity.to_string()),
        time_field("due", "Due", Some(row.due)),
    ];
    view! { <ServerForm call={call::<AssignFinding>()} class="card stack">{fields}<div><button>"Assign it"</button></div></ServerForm> }.into_any()
}
