//! A record's detail and digest: asking for them, reading them under a grant, and erasing the record's content.

use std::{collections::BTreeMap, time::Duration};

use leptos::{prelude::*, task::spawn_local};
use serde_json::Value;
use whosent_analysis::{Absence, PartState, Record};
use whosent_evidence::{Header, Part, PartName, Timestamp};

use crate::{
    api::{
        access::{GrantState, load_access},
        record::guarded::{OpenRecord, Rights},
    },
    components::{Call, Changes, Icon, ServerForm, Shape, Time, erase_form, every},
    links::Place,
    words::label,
};

const BETWEEN_CHECKS: Duration = Duration::from_secs(5);

pub fn guarded(place: &Place, record: &Record, rights: Rights) -> Option<AnyView> {
    let is_there = |part| record.part(part) == Some(PartState::Absent(Absence::Privileged));
    (rights.responds && (is_there(PartName::Detail) || is_there(PartName::Digest))).then(|| {
        let body = match rights.grant {
            Some(grant) => opener(place, record.header.clone(), grant),
            None => ways_to_ask(place, record),
        };
        view! { <section class="card stack" aria-label="Guarded parts"><h2>"Detail and digest"</h2>{body}</section> }
            .into_any()
    })
}

pub fn eraser(place: &Place, record: &Record) -> AnyView {
    let is_sourced = record.header.known_kind().is_some_and(whosent_evidence::Kind::is_sourced);
    (is_sourced && record.facts.is_some()).then(|| {
        let target = view! { <input type="hidden" name="record" value=record.header.index /> }.into_any();
        let question = "Erase this record's facts, text, digest and detail? This cannot be undone.".into();
        let form = erase_form(place.system.clone(), target, "Erase its content", question);
        view! { <details class="card"><summary>"Erase this record, for someone whom it mentions"</summary>{form}</details> }
    }).into_any()
}

fn ways_to_ask(place: &Place, record: &Record) -> AnyView {
    let time = record.header.occurred;
    let around = whosent_evidence::Period {
        from: Some(time.plus(-chrono::TimeDelta::hours(1))),
        to: Some(time.plus(chrono::TimeDelta::hours(1))),
    };
    let ways = [
        (
            "For this session",
            record.facts.as_ref().and_then(|facts| Some(place.with("session", facts.session.as_ref()?))),
        ),
        ("For this person", record.person.as_ref().map(|person| place.with("person", &person.subject))),
        ("For the hours around it", Some(place.during(around))),
    ];
    let links = ways
        .into_iter()
        .filter_map(|(text, place)| Some(view! { <a class="button" href=place?.page("access")>{text}</a> }));
    view! { <p class="muted">"These need a grant. Request access:"</p><div class="actions">{links.collect_view()}</div> }.into_any()
}

fn opener(place: &Place, header: Header, (request, until): (u64, Timestamp)) -> AnyView {
    let system = place.system.clone();
    let index = header.index;
    let parts = RwSignal::new(None::<BTreeMap<String, Part>>);
    let open = Call::asking::<OpenRecord>(move |opened| _ = parts.try_set(Some(opened)));
    close_with_grant(system.clone(), request, move || parts.with_untracked(Option::is_some));
    let opened = move || {
        let parts = parts.get()?;
        Some(parts.iter().map(|(name, part)| shown(&header, name, part)).collect_view())
    };
    view! {
        <p class="muted">{format!("Request #{request} covers this record until ")}<Time time=until />". Each read is recorded, and the person can see it."</p>
        <ServerForm call=open>
            <input type="hidden" name="system" value=system />
            <input type="hidden" name="index" value=index />
            <button class="primary">"Open them"</button>
        </ServerForm>
        {opened}
    }
    .into_any()
}

/// What was opened must not stay on a tab once its grant has ended.
fn close_with_grant(system: String, request: u64, is_open: impl Fn() -> bool + Clone + 'static) {
    let changes = Changes::current();
    every(BETWEEN_CHECKS, move || {
        if !is_open() {
            return;
        }
        let system = system.clone();
        spawn_local(async move {
            let grants = load_access(system, None).await.map(|access| access.grants).unwrap_or_default();
            if !grants.iter().any(|grant| grant.index == request && grant.state == GrantState::Active) {
                changes.note();
            }
        });
    });
}

/// Only what matches the signed header is shown.
fn shown(header: &Header, name: &str, part: &Part) -> AnyView {
    let content = header
        .parts
        .get(name)
        .filter(|&&commitment| part.matches(commitment))
        .and_then(|_| serde_json::from_str(&part.data).ok());
    let Some(Value::Object(members)) = content else {
        return view! { <p class="notice bad" role="alert"><Icon shape=Shape::Alert />{format!("The {name} is not what the header commits to.")}</p> }.into_any();
    };
    let member = |(member, value): (String, Value)| {
        let text = value.as_str().map_or_else(|| format!("{value:#}"), Into::into);
        view! { <dt>{format!("{}: {member}", label(name))}</dt><dd><pre tabindex="0">{text}</pre></dd> }
    };
    view! { <dl class="facts">{members.into_iter().map(member).collect_view()}</dl> }.into_any()
}
