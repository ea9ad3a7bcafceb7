//! Gathers what a report or an incident file is written from, for its page and for its PDF.

use chrono_tz::Tz;
use whosent_evidence::Timestamp;
use whosent_ledger::{AnchorHealth, Error, Incident, Ledger, Pin, Readable, Reader, Reporting, Viewer};
use whosent_report::{AnchorState, Form, IncidentFile, Occasion, Report};

pub async fn occasion(
    reader: &Reader,
    form: Form,
    zone: Tz,
    issued: Timestamp,
    issued_to: Option<String>,
) -> Result<Occasion, Error> {
    let state = |AnchorHealth { name, witness, reach, is_conflict, .. }| AnchorState {
        name,
        witness: witness.map(Into::into),
        reach,
        is_conflict,
    };
    let (anchors, head) = (reader.integrity().await?.anchors.into_iter().map(state).collect(), reader.head().clone());
    Ok(Occasion {
        system: head.name,
        title: head.title,
        key: head.key,
        checkpoint: head.checkpoint,
        note: head.note,
        form,
        zone,
        issued,
        issued_to,
        anchors,
        losses: Vec::new(),
    })
}

pub async fn report(reporting: &Reporting, occasion: Occasion, progress: impl Fn(u64)) -> Result<Report, Error> {
    let losses = reporting.reader().losses_bearing_on(reporting.filter().period).await?;
    let occasion = Occasion { losses: losses.iter().map(|(.., loss)| loss.to_string()).collect(), ..occasion };
    Ok(Report {
        figures: reporting.figures(occasion.issued, progress).await?,
        filters: reporting.filter().terms(),
        occasion,
    })
}

pub async fn incident_file(
    ledger: &Ledger,
    by: &Viewer,
    reader: &Reader,
    occasion: Occasion,
    (index, incident): (u64, Incident),
) -> Result<IncidentFile, Error> {
    let (timeline, holds) = (reader.timeline(index, &incident).await?, ledger.holds(by, &occasion.system).await?);
    let is_released = |index: u64| holds.iter().any(|(own, hold)| *own == index && hold.released.is_some());
    let records = |all: Vec<Readable>| all.into_iter().map(Readable::into_record).collect();
    let unheld = ledger.unheld_pins(by, &occasion.system, &incident).await?;
    Ok(IncidentFile {
        unheld: unheld.iter().map(ToString::to_string).collect(),
        declaration: ledger
            .declarations(by, &occasion.system)
            .await?
            .into_iter()
            .next()
            .map(|declared| declared.declaration),
        occasion,
        index,
        title: incident.title,
        opened: (incident.opened, incident.by),
        closed: incident.closed,
        assessment: incident.assessment.map(|found| (found.aware, found.severity, found.is_breach)),
        reported: incident.reported,
        holds: incident.holds.into_iter().map(|hold| (hold, !is_released(hold))).collect(),
        notes: incident
            .pins
            .into_iter()
            .filter_map(|pin| if let Pin::Note { time, by, text } = pin { Some((time, by, text)) } else { None })
            .collect(),
        records: records(timeline.records),
        count: timeline.count,
        history: records(timeline.history),
    })
}
