//! Records as JSON Lines of OCSF 1.3's class API Activity, for a SIEM.

use serde_json::{Value, json};
use whosent_analysis::{Change, Record, findings::Severity};
use whosent_evidence::{Authorisation, Facts, Outcome};

const APPLICATION_ACTIVITY: u32 = 6;
const API_ACTIVITY: u32 = 6003;
/// A tool's name does not say whether it creates, reads, updates or deletes.
const OTHER_ACTIVITY: u32 = 99;

pub fn ocsf_lines<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<u8> {
    records.into_iter().map(|record| format!("{}\n", ocsf_event(record))).collect::<String>().into()
}

pub fn ocsf_event(record: &Record) -> Value {
    let header = &record.header;
    let no_facts = Facts::default();
    let facts = record.facts.as_ref().unwrap_or(&no_facts);
    let (severity_id, severity) = match severity_of(record, facts) {
        Some(Severity::High) => (4, "High"),
        Some(Severity::Medium) => (3, "Medium"),
        Some(Severity::Low) => (2, "Low"),
        None => (1, "Informational"),
    };
    let (status_id, status) = match record.outcome() {
        None => (0, "Unknown"),
        Some(outcome) if Outcome::is_unsuccessful(outcome) => (2, "Failure"),
        Some(_) => (1, "Success"),
    };
    let source = facts.source.as_deref().unwrap_or("unknown");
    let user = record
        .person
        .as_ref()
        .map(|person| json!({"uid": person.subject, "name": person.label(), "domain": person.issuer}));
    without_nulls(json!({
        "category_uid": APPLICATION_ACTIVITY, "class_uid": API_ACTIVITY, "type_uid": API_ACTIVITY * 100 + OTHER_ACTIVITY,
        "activity_id": OTHER_ACTIVITY, "activity_name": header.kind,
        "severity_id": severity_id, "severity": severity,
        "status_id": status_id, "status": status, "status_detail": record.outcome(),
        "time": header.occurred.utc().timestamp_millis(),
        "message": record.summary.as_ref().map(|summary| &summary.text),
        "metadata": {
            "version": "1.3.0", "product": {"name": "Whosent", "vendor_name": "Whosent"},
            "uid": record.leaf_hash, "sequence": header.index, "correlation_uid": facts.session,
            "log_name": header.log, "logged_time": header.recorded.utc().timestamp_millis(),
        },
        "actor": {"user": user, "app_name": facts.agents.last().map_or(source, String::as_str)},
        "api": {"operation": facts.tool.as_ref().unwrap_or(&header.kind)},
        "src_endpoint": {"name": source},
        "resources": facts.resource.as_ref().map(|resource| [json!({"uid": resource})]),
        "unmapped": {
            "agents": facts.agents, "recipient": facts.recipient, "model": facts.model, "refs": facts.refs,
            "attribution": facts.attribution, "authorisation": facts.authorisation, "breach": facts.breach,
            "imported": facts.is_imported(),
            "about": (!record.about.is_empty()).then_some(&record.about),
            "corrections": (!record.corrections.is_empty()).then_some(&record.corrections),
        },
    }))
}

fn severity_of(record: &Record, facts: &Facts) -> Option<Severity> {
    if facts.authorisation == Some(Authorisation::Unauthorised) || record.is_damaged() {
        Some(Severity::High)
    } else if matches!(Change::of(facts), Some(Change::Opened | Change::Reopened)) {
        // A SIEM alerts by severity, and the steps of handling a finding should raise no further alert.
        facts.severity.as_deref()?.parse().ok()
    } else {
        (record.outcome()? == <&str>::from(Outcome::Denied)).then_some(Severity::Low)
    }
}

fn without_nulls(value: Value) -> Value {
    let Value::Object(members) = value else { return value };
    members
        .into_iter()
        .filter(|(_, member)| !member.is_null())
        .map(|(name, member)| (name, without_nulls(member)))
        .collect()
}
