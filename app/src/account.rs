//! A record as one sentence.

use whosent_analysis::{PartState, Record};
use whosent_evidence::{Attribution, Author, Authorisation, Facts, Kind, Outcome, PartName};

/// Who directed what. It claims no more than the record's grades allow.
pub fn account_of(record: &Record) -> String {
    let Some(facts) = &record.facts else {
        let why = record.part(PartName::Facts).and_then(PartState::removed).unwrap_or("not readable");
        return format!("What happened cannot be shown: the record's facts are {why}.");
    };
    if let Some(sentence) = own_deed(record, facts) {
        return sentence;
    }
    let Some(deed) = deed(record, facts) else {
        let written = record.summary.as_ref().map(|summary| summary.text.clone());
        return written.unwrap_or_else(|| format!("Whosent wrote a record of the kind {}.", record.header.kind));
    };
    let (first, delegates) = facts.agents.split_first().map_or(("an unnamed agent", &[][..]), |(a, rest)| (a, rest));
    let steps = delegates.iter().map(|agent| format!("delegated to {agent}")).chain([deed]);
    let steps = steps.collect::<Vec<_>>().join(", which ");
    let Some(person) = record.person.as_ref().map(|person| person.label()) else {
        let gap = match record.part(PartName::Person).map(PartState::removed) {
            None => "No person is on record".into(),
            Some(None) => "The person cannot be shown".into(),
            Some(Some(removed)) => format!("Who the person was is {removed}"),
        };
        return format!("{gap}: {first} {steps}.");
    };
    if facts.authorisation == Some(Authorisation::Unauthorised) {
        return format!("{person} did not direct this: outside their authorisation, {first} {steps}.");
    }
    if facts.attribution == Some(Attribution::Verified) && facts.authorisation != Some(Authorisation::Authorised) {
        return format!("With a token in the name of {person}, {first} {steps}.");
    }
    let basis = match facts.attribution {
        Some(Attribution::Verified) if record.token_agents.is_empty() => "By the token chain,",
        Some(Attribution::Verified) => "A token proves the person, and a source says that",
        Some(Attribution::Imported) => "Whoever imported the transcript says that",
        _ if facts.authorisation == Some(Authorisation::Authorised) => "On this server's word,",
        _ => "The source says that",
    };
    format!("{basis} {person} directed {first}, which {steps}.")
}

/// `None` unless the person acted themselves, and not through an agent.
fn own_deed(record: &Record, facts: &Facts) -> Option<String> {
    let agent = facts.agents.last().map_or("an agent", String::as_str);
    let deed = match (record.header.known_kind()?, facts.outcome.as_deref().and_then(|outcome| outcome.parse().ok())) {
        (Kind::Approval, _) => format!("approved the work of {agent}"),
        (Kind::Override, _) => format!("overrode {agent}"),
        (Kind::Stop, _) => format!("stopped {agent}"),
        (Kind::Verification, Some(Outcome::Success)) => "confirmed a match".into(),
        (Kind::Verification, Some(Outcome::Denied)) => "rejected a match".into(),
        (Kind::Verification, _) => "looked at a match, with no verdict".into(),
        _ => return None,
    };
    Some(format!("The source says that {} {deed}.", record.person.as_ref().map_or("someone", |person| person.label())))
}

/// `None` for what Whosent writes about itself.
fn deed(record: &Record, facts: &Facts) -> Option<String> {
    let tool = facts.tool.as_deref().unwrap_or("a tool");
    let recipient = facts.recipient.as_deref().unwrap_or("another agent");
    let object = facts.resource.as_ref().map(|resource| format!(" on {resource}")).unwrap_or_default();
    let failed = facts.outcome.as_deref().is_some_and(Outcome::is_unsuccessful);
    let did = |done: &str, tried: &str| if failed { format!("tried to {tried}") } else { done.to_owned() };
    Some(match record.reported_kind()? {
        Kind::ToolCall => format!("{} {tool}{object}", did("called", "call")),
        Kind::SpawnAgent => format!("{} {recipient}", did("started", "start")),
        Kind::SendMessage => format!("{} a message to {recipient}", did("sent", "send")),
        Kind::FollowupTask => format!("{} a further task to {recipient}", did("gave", "give")),
        Kind::ToolResult => format!("received the result of {tool}"),
        Kind::ToolInput => format!("sent further input to {tool}"),
        Kind::Prompt => "was given an instruction".into(),
        Kind::Reply => "replied".into(),
        Kind::Context => match facts.author {
            Some(Author::Agent) => "was given a text that another agent wrote".into(),
            Some(Author::Harness) => "was given a text by the program that runs it".into(),
            Some(Author::Unknown) => "was given a text whose author is not known".into(),
            None => "was given further context".into(),
        },
        Kind::Reasoning => "reasoned".into(),
        Kind::Compaction => "had its history compacted".into(),
        Kind::Gap => "has a gap in its record".into(),
        Kind::UseStart => "began a use".into(),
        Kind::UseEnd => "ended a use".into(),
        Kind::ReferenceDatabase => format!("searched{object}"),
        Kind::Match => format!("found a match{object}"),
        Kind::Other => format!("did what the source calls {}", facts.source_kind.as_deref().unwrap_or("other")),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn account(facts: Value, person: Value, parts: Value) -> String {
        let hash = "00".repeat(32);
        let time = "2026-12-01T09:30:00.000000Z";
        let header = json!({"v": 1, "log": "l", "index": 1, "prev": hash, "kind": "tool_call", "recorded": time,
            "occurred": time, "parts": {}});
        let record = json!({"header": header, "leaf_hash": hash, "facts": facts, "person": person, "parts": parts});
        account_of(&serde_json::from_value(record).unwrap())
    }

    #[test]
    fn a_sentence_says_whose_word_it_is() {
        let ada = || json!({"subject": "ada@example.com", "name": "Ada"});
        let facts = |name: &str, value: &str| json!({"agents": ["a", "b"], "tool": "pay", name: value});
        assert_eq!(
            account(facts("attribution", "asserted"), ada(), json!({})),
            "The source says that Ada directed a, which delegated to b, which called pay."
        );
        assert_eq!(
            account(facts("authorisation", "unauthorised"), ada(), json!({})),
            "Ada did not direct this: outside their authorisation, a delegated to b, which called pay."
        );
        assert_eq!(
            account(facts("outcome", "denied"), Value::Null, json!({})),
            "No person is on record: a delegated to b, which tried to call pay."
        );
        let withheld = account(facts("attribution", "asserted"), Value::Null, json!({"person": "altered"}));
        assert!(withheld.starts_with("The person cannot be shown"), "{withheld}");
    }
}
