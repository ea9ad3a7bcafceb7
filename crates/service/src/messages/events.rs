//! Messages about one record, which go out as soon as it is written.

use chrono::TimeDelta;
use whosent_analysis::{Record, Topic};
use whosent_evidence::Kind;
use whosent_governance::{Grant, read::access};
use whosent_identity::Viewer;
use whosent_log::{
    Error, Ledger, cases,
    notices::{self, FINDING, Notice, UNAUTHORISED},
    outbox,
};

use super::{Addressee, Audience, Line, Link, Message};
use crate::inbox::Matter;

/// An agent in a loop must not fill a mailbox.
const BETWEEN_UNAUTHORISED: TimeDelta = TimeDelta::hours(1);

/// Puts the messages for some of the waiting notices into the outbox. Returns for how many.
pub async fn address(ledger: &Ledger) -> Result<usize, Error> {
    let waiting = notices::waiting(ledger).await?;
    if waiting.is_empty() {
        return Ok(0);
    }
    let audience = Audience::load(ledger).await?;
    for notice in &waiting {
        let messages = messages_for(ledger, &audience, notice).await?;
        let mut transaction = ledger.transaction().await?;
        if notices::take(&mut transaction, notice).await? {
            for message in messages {
                let (what, lasts) = match message.to {
                    Addressee::Account(..) if notice.event == UNAUTHORISED => {
                        (UNAUTHORISED.into(), BETWEEN_UNAUTHORISED)
                    }
                    _ => (notice.index.to_string(), TimeDelta::zero()),
                };
                let once = message.to.once(ledger, &format!("{} {what}", notice.log), lasts);
                outbox::add(ledger, &mut transaction, once, &message).await?;
            }
        }
        transaction.commit().await?;
    }
    Ok(waiting.len())
}

async fn messages_for(ledger: &Ledger, audience: &Audience, notice: &Notice) -> Result<Vec<Message>, Error> {
    let Notice { system, index, event, count, .. } = notice;
    let read = async { access::reader(ledger, &Viewer::operator(), system).await?.record(*index).await };
    let record = match read.await {
        // One log that cannot be read must not keep the notices of all others waiting.
        Err(Error::Damaged(_) | Error::NotFound(_)) => None,
        record => Some(record?.into_record()),
    };
    let began = record.as_ref().and_then(|record| record.facts.as_ref()?.refs.first().copied()).unwrap_or(*index);
    let (topic, what, link) = match (event.as_str(), count) {
        (UNAUTHORISED, 1) => (Topic::Unauthorised, "An unauthorised action".into(), Link::Record(*index)),
        (UNAUTHORISED, _) => (Topic::Unauthorised, format!("{count} unauthorised actions"), Link::UnauthorisedActions),
        (FINDING, 1) => (Topic::Finding, "A finding has opened".into(), Link::Matter(Matter::Finding(began))),
        (FINDING, _) => (Topic::Finding, format!("{count} findings have opened"), Link::Findings),
        ("prepared", _) => {
            let what = "A scheduled report is ready to be concluded and signed off";
            (Topic::Report, what.into(), Link::Matter(Matter::Report(*index)))
        }
        ("break_glass", _) => {
            (Topic::Access, "Break-glass access was taken, and needs a review".into(), Link::Matter(Matter::Access))
        }
        (step, _) => (Topic::Access, format!("Privileged access was {step}"), Link::Matter(Matter::Access)),
    };
    let webhooks = audience.webhooks_for(topic).filter(|webhook| webhook.system == *system).map(Addressee::of_webhook);
    let mut addressees = Vec::from_iter(webhooks);
    if let Some(record) = &record {
        let holder = holder_of(ledger, notice, record, began).await?;
        let people = audience.people_for(topic).filter(|viewer| concerns(viewer, system, record, holder.as_deref()));
        addressees.extend(people.map(Addressee::of_person));
    }
    let line = Line { text: format!("{what} in {system}"), system: Some(system.clone()), link };
    Ok(addressees
        .into_iter()
        .map(|to| Message { record: Some(*index), ..Message::of_line(to, event, line.clone()) })
        .collect())
}

/// Who asked for the grant, if the record is a later step of it.
async fn holder_of(ledger: &Ledger, notice: &Notice, record: &Record, began: u64) -> Result<Option<String>, Error> {
    if !record.header.is(Kind::Grant) || began == notice.index {
        return Ok(None);
    }
    match cases::at::<Grant>(ledger, &mut ledger.connection().await?, notice.log, began).await {
        Err(Error::Damaged(_)) => Ok(None),
        grant => Ok(grant?.map(|grant| grant.holder)),
    }
}

/// Whether they can act on it, may read its record, and did not do it themselves.
fn concerns(viewer: &Viewer, system: &str, record: &Record, holder: Option<&str>) -> bool {
    let is_own_deed = !record.header.known_kind().is_some_and(Kind::is_sourced) && record.person == viewer.person();
    let can_act = match holder {
        Some(holder) => viewer.name() == Some(holder),
        None if record.header.is(Kind::Grant) => viewer.governs(system),
        None => viewer.keeps_incidents(system),
    };
    can_act && !is_own_deed && viewer.read_scope(system).contains(record.header.occurred)
}
