//! A report as the JSON that the template reads. Logged text reaches the page in no other way, so it is never markup.

use chrono_tz::Tz;
use serde_json::{Value, json};
use strum::VariantArray;
use whosent_evidence::{
    Absence, Attribution, Authorisation, Facts, PartState, Period, Person, Record, Timestamp,
    figures::{Exception, Figures, PersonFigures},
};

use super::Report;

/// Up to a hundred pages. Time and memory grow with every row, and the CSV names everyone.
const MAX_PERSONS: usize = 2000;
const MAX_AGENTS: usize = 4;
const MAX_NAME_CHARS: usize = 80;
const MAX_TEXT_CHARS: usize = 160;

pub(super) fn of(report: &Report) -> Value {
    let Report { figures, zone, period, .. } = report;
    let bound = |bound: Timestamp| bound.utc().with_timezone(zone).format("%Y-%m-%d %H:%M:%S%.f %Z").to_string();
    let kinds = figures.records_by_kind.iter().map(|(kind, count)| json!({"name": name(kind), "count": count}));
    let attribution = Attribution::VARIANTS
        .iter()
        .map(|grade| share(grade.into(), grade.meaning(), figures.actions_by_attribution.get(grade)));
    let authorisation = Authorisation::VARIANTS
        .iter()
        .map(|grade| share(grade.into(), grade.meaning(), figures.actions_by_authorisation.get(grade)));
    json!({
        "system": name(&report.system),
        "title": name(&report.title),
        "zone": zone.name(),
        "from": period.from.map(bound),
        "to": period.to.map(bound),
        "ended": period.has_ended_at(report.issued),
        "filters": report.filters.iter().map(|filter| shorten(filter, MAX_TEXT_CHARS)).collect::<Value>(),
        "issued": time(report.issued, *zone),
        "issued_to": report.issued_to.as_deref().map(name),
        "records": figures.records,
        "actions": figures.actions,
        "imported": figures.imported_actions,
        "span": figures.span.map(|(first, last)| [time(first, *zone), time(last, *zone)]),
        "kinds": kinds.collect::<Value>(),
        "attribution": attribution.collect::<Value>(),
        "authorisation": authorisation.collect::<Value>(),
        "persons": {"count": figures.persons.len(), "listed": persons(figures, *zone)},
        "exceptions": Exception::VARIANTS.iter().map(|&which| exception(which, figures, *zone)).collect::<Value>(),
        "origin": report.checkpoint.origin,
        "size": report.checkpoint.size,
        "root": report.checkpoint.root,
        "key": report.key,
        "note": report.note.lines().collect::<Value>(),
        "export": command(format!("whosent export --system {} --format bundle -o bundle.jsonl", shell_word(&report.system)), report.period),
        "verify": command("whosent verify bundle.jsonl --key KEY".into(), elapsed_period(report)),
    })
}

fn share(grade: &str, meaning: &str, count: Option<&u64>) -> Value {
    json!({"name": grade, "meaning": meaning, "count": count.unwrap_or(&0)})
}

/// By name, so that the order says nothing about anyone's work.
fn persons(figures: &Figures, zone: Tz) -> Value {
    let mut persons: Vec<&PersonFigures> = figures.persons.values().collect();
    persons.sort_by_cached_key(|figures| sort_key(label(&figures.person)));
    let row = |figures: &PersonFigures| {
        json!({
            "label": name(label(&figures.person)),
            "subject": name(&figures.person.subject),
            "aliases": figures.aliases.iter().take(MAX_AGENTS).map(|alias| name(alias)).collect::<Value>(),
            "issuer": figures.person.issuer.as_deref().map(name),
            "agents": figures.agents.iter().take(MAX_AGENTS).map(|agent| name(agent)).collect::<Value>(),
            "more_agents": figures.agents.len().saturating_sub(MAX_AGENTS),
            "actions": figures.actions,
            "grades": figures.by_attribution,
            "last": time(figures.last, zone),
        })
    };
    persons.into_iter().take(MAX_PERSONS).map(row).collect()
}

/// A blank name must not hide the subject.
fn label(person: &Person) -> &str {
    if person.label().trim().is_empty() { &person.subject } else { person.label() }
}

/// Files the accented letters of Europe's Latin alphabets under their plain ones, so that Émile is not after Zoe.
fn sort_key(label: &str) -> String {
    const LETTERS: &str = "aàáâãäåāăąæ cçćĉċč dďđð eèéêëēĕėęě gĝğġģ hĥħ iìíîïĩīĭįı kķ lĺļľł nñńņň oòóôõöøōŏőœ rŕŗř sśŝşšșß \
        tţťțþ uùúûüũūŭůűų yýÿ zźżž";
    let plain = |letter: char| LETTERS.split(' ').find(|forms| forms.contains(letter))?.chars().next();
    label.to_lowercase().chars().map(|c| if c.is_ascii() { c } else { plain(c).unwrap_or(c) }).collect()
}

fn exception(which: Exception, figures: &Figures, zone: Tz) -> Value {
    let (title, meaning) = match which {
        Exception::Damaged => ("Damaged records", "A part was altered, or has gone with nothing on record to say why."),
        Exception::Unauthorised => {
            ("Unauthorised actions", "Outside the directive. The person named did not direct them.")
        }
        Exception::Contradicted => ("Contradicted reports", "A later report of a call differs from the first."),
        Exception::Unattributed => ("Actions with no person", Attribution::None.meaning()),
        Exception::Sealed => ("Unreadable messages", "One agent addressed another, and only ciphertext was sent."),
        Exception::Unsuccessful => {
            ("Unsuccessful actions", "The action, or its result, has an outcome other than success.")
        }
    };
    let found = figures.exceptions.get(&which);
    let listed = found.iter().flat_map(|found| &found.listed).map(|record| listed(record, which, zone));
    json!({
        "name": which,
        "title": title,
        "meaning": meaning,
        "count": found.map_or(0, |found| found.count),
        "listed": listed.collect::<Value>(),
    })
}

fn listed(record: &Record, which: Exception, zone: Tz) -> Value {
    let no_facts = Facts::default();
    let facts = record.facts.as_ref().unwrap_or(&no_facts);
    let finding = match which {
        Exception::Damaged => Some(damage(record)),
        Exception::Contradicted => Some(format!("differs in {}", facts.contradicts.join(", "))),
        Exception::Unsuccessful => record.outcome().map(Into::into),
        Exception::Unauthorised => facts.breach.map(|breach| breach.meaning().into()),
        Exception::Unattributed | Exception::Sealed => None,
    };
    let summary = record.summary.as_ref().map(|summary| summary.text.split_ascii_whitespace().collect::<Vec<_>>());
    json!({
        "index": record.header.index,
        "occurred": time(record.header.occurred, zone),
        "person": record.person.as_ref().map(|person| name(label(person))),
        "grade": facts.attribution,
        "agents": chain(&facts.agents),
        "what": name(facts.tool.as_ref().unwrap_or(&record.header.kind)),
        "target": facts.resource.as_ref().or(facts.recipient.as_ref()).map(|target| shorten(target, MAX_TEXT_CHARS)),
        "summary": summary.map(|words| shorten(&words.join(" "), MAX_TEXT_CHARS)),
        "finding": finding.map(|finding| shorten(&finding, MAX_TEXT_CHARS)),
    })
}

fn damage(record: &Record) -> String {
    let damaged = record.parts.iter().filter_map(|(name, state)| match state {
        PartState::Altered => Some(format!("{name} altered")),
        PartState::Absent(Absence::Lost) => Some(format!("{name} missing")),
        _ => None,
    });
    damaged.collect::<Vec<_>>().join(", ")
}

/// A long chain keeps both ends: the agent that the person sent, and the one that acted.
fn chain(agents: &[String]) -> Vec<String> {
    match agents {
        [first, between @ .., last] if agents.len() > MAX_AGENTS => {
            vec![name(first), format!("({} more)", between.len()), name(last)]
        }
        _ => agents.iter().map(|agent| name(agent)).collect(),
    }
}

/// No bundle can be complete up to an end that is still to come.
fn elapsed_period(report: &Report) -> Period {
    Period { to: report.period.to.filter(|&to| to <= report.issued), ..report.period }
}

/// A command for a period, in pieces that the template puts on lines of their own.
fn command(start: String, period: Period) -> Vec<String> {
    let option = |option: &str, time: Timestamp| format!("--{option} {}", time.brief());
    let bounds = [period.from.map(|from| option("from", from)), period.to.map(|to| option("to", to))];
    [start].into_iter().chain(bounds.into_iter().flatten().reduce(|from, to| format!("{from} {to}"))).collect()
}

fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn time(time: Timestamp, zone: Tz) -> String {
    time.utc().with_timezone(&zone).format("%Y-%m-%d %H:%M:%S %Z").to_string()
}

fn name(text: &str) -> String {
    shorten(text, MAX_NAME_CHARS)
}

fn shorten(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
