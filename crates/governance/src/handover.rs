//! A session to take away, with as much of each record as the taker's roles and grants allow.

use std::collections::HashMap;

use serde_json::Value;
use whosent_analysis::{
    Absence, Change, PartState, Record,
    session::{Session, Step},
};
use whosent_evidence::{Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, LogTransaction, TextAccess};

use crate::{
    model::grant,
    opening,
    persons::lookups::{self, Purpose},
    read::{Readable, access, texts::persons_of},
};

/// A hand-over holds the records that the viewer may export, and those that a grant of theirs covers. The export, and
/// each read under a grant, is on record before this returns.
pub async fn hand_over(ledger: &Ledger, by: &Viewer, system: &str, session: &str) -> Result<Session, Error> {
    let reader = access::reader(ledger, by, system).await?;
    let text_access = reader.text_access();
    let records = reader.with_all_text().records_of_session(session).await?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let exportable = by.export_scope(system);
    let head = transaction.subject().clone();
    let grants = grant::in_force(ledger, &mut transaction.database, &head, by).await?;
    let mut steps = Vec::new();
    let with_detail = records.iter().filter(|record| record.part(PartName::Detail).is_some());
    let with_detail: HashMap<u64, &Readable> = with_detail.map(|record| (record.header.index, record)).collect();
    for record in records.iter().filter(|record| !record.header.is(Kind::DuplicateReport) || record.reports.is_empty())
    {
        // The arguments or the result are those of the best-placed report that has them.
        let is_result = record.header.is(Kind::ToolResult);
        let alike = record.reports.iter().filter(|report| report.is_result == is_result);
        let mut candidates = alike.filter_map(|report| with_detail.get(&report.index).copied());
        let fullest = candidates
            .find(|one| one.header.is(Kind::DuplicateReport) || one.header.index == record.header.index)
            .unwrap_or(record);
        let grant = grants.covering(fullest);
        let detail = match grant {
            Some((grant, _)) if fullest.part(PartName::Detail).is_some() => {
                opening::open_parts(&mut transaction, by, fullest, grant, &[PartName::Detail])
                    .await?
                    .into_parts()
                    .into_values()
                    .next()
            }
            None if !exportable.contains(record.header.occurred) => continue,
            _ => None,
        };
        let mut record = Record::clone(record);
        if text_access == TextAccess::Grant && grant.is_none() && !by.is_operator() && record.summary.take().is_some() {
            record.parts.insert(PartName::Summary.to_string(), PartState::Absent(Absence::Unopened));
        }
        steps.push(step(record, detail.and_then(|part| serde_json::from_str(&part.data).ok())));
    }
    if steps.is_empty() {
        return Err(Error::Forbidden(
            "a hand-over needs the auditor or compliance role, or a grant for the session".into(),
        ));
    }
    let with_text = if text_access == TextAccess::Open { "" } else { ", with the free text" };
    let deed = format!("exported the session {session}, as a hand-over{with_text}");
    let index = transaction.deed(Kind::Export, Change::Handover, by.actor(), &deed, None)?;
    lookups::note(&mut transaction, by, index, Purpose::Text, &persons_of(&records)).await?;
    transaction.commit().await?;
    Ok(Session::assemble(session.into(), steps))
}

fn step(record: Record, detail: Option<Value>) -> Step {
    let had_content = record.part(PartName::Digest).is_some();
    let state = record.part(PartName::Detail);
    let mut step = Step::of_record(record);
    let mut detail = detail.unwrap_or_default();
    let mut take = |name: &str| detail.get_mut(name).map(Value::take);
    step.arguments = take("arguments");
    step.result = take("result");
    if let Some(Value::String(whole)) = take("text") {
        step.text = Some(whole);
        step.withheld = None;
    }
    let lacks_content = had_content && step.arguments.is_none() && step.result.is_none();
    let why = match (take("cut"), state.filter(|_| detail.is_null())) {
        (Some(_), _) => Some("It was longer, and is cut here.".into()),
        (None, Some(state)) if lacks_content => Some(format!("Its arguments or result. {}", state.explanation())),
        _ => lacks_content.then(|| "Only a digest of its arguments or result was kept.".into()),
    };
    Step { withheld: step.withheld.into_iter().chain(why).reduce(|one, other| format!("{one} {other}")), ..step }
}
