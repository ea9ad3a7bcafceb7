//! Gathers what a report or an incident file is written from, for its page and for its PDF.

use chrono_tz::Tz;
use whosent_analysis::{
    figures::{Declared, Figures},
    findings::Status,
};
use whosent_evidence::Timestamp;
use whosent_governance::{AnchorHealth, Extras, Finding, Incident, Pin, Readable, Reader, Reporting, holds, incidents};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger};
use whosent_report::{
    AnchorState, Form, IncidentFile, IncidentState, Language, Occasion, People, Recipient, Report, Surroundings,
    TrackedFinding,
};

/// In English, and for nobody in particular.
pub fn occasion(reader: &Reader, form: Form, zone: Tz, issued: Timestamp) -> Occasion {
    let head = reader.head().clone();
    Occasion {
        system: head.name,
        title: head.title,
        key: head.key,
        checkpoint: head.checkpoint,
        note: head.note,
        form,
        zone,
        language: Language::default(),
        issued,
        issued_to: None,
    }
}

pub async fn report(
    reporting: &Reporting,
    occasion: Occasion,
    extras: &Extras,
    progress: impl Fn(u64),
) -> Result<Report, Error> {
    let figures = reporting.figures(occasion.issued, occasion.zone, progress).await?;
    report_of(reporting, occasion, figures, extras).await
}

/// As [`report`], with figures that have been worked out.
pub async fn report_of(
    reporting: &Reporting,
    occasion: Occasion,
    figures: Figures,
    extras: &Extras,
) -> Result<Report, Error> {
    report_with(reporting, occasion, figures, current_surroundings(reporting).await?, extras).await
}

async fn current_surroundings(reporting: &Reporting) -> Result<Surroundings, Error> {
    let losses = reporting.reader().losses_bearing_on(reporting.filter().period).await?;
    let incidents = reporting.incidents().await?;
    let declared = reporting.reader().declarations().await?;
    let sources_added = reporting.expected_sources().await?;
    Ok(Surroundings {
        anchors: anchors(reporting.reader()).await?,
        losses: losses.iter().map(|(.., loss)| loss.to_string()).collect(),
        incidents: incidents.iter().map(|(index, incident)| state_of(*index, incident, &declared)).collect(),
        expected_sources: sources_added.keys().cloned().collect(),
        sources_added,
        tracked: reporting.findings().await?.into_iter().map(tracked).collect(),
    })
}

/// A prepared report is made again with the surroundings that were recorded for it.
pub(crate) async fn report_with(
    reporting: &Reporting,
    occasion: Occasion,
    figures: Figures,
    surroundings: Surroundings,
    extras: &Extras,
) -> Result<Report, Error> {
    let pseudonyms = reporting.pseudonyms(&figures);
    let personal_sources = reporting.personal_sources(&figures).await?;
    let recipient =
        extras.recipient.clone().map(|to| Recipient { authority: to.authority, case: to.case, article: to.article });
    Ok(Report {
        occasion,
        filters: reporting.filter().terms(),
        figures,
        surroundings,
        people: People { pseudonyms, personal_sources, with_names: extras.names },
        recipient,
        hand_in: None,
    })
}

pub async fn incident_file(
    ledger: &Ledger,
    by: &Viewer,
    reader: &Reader,
    occasion: Occasion,
    (index, incident): (u64, Incident),
) -> Result<IncidentFile, Error> {
    let timeline = incidents::timeline(reader, index, &incident).await?;
    let holds = holds::list(ledger, by, &occasion.system).await?;
    let is_released = |index: u64| holds.iter().any(|(own, hold)| *own == index && hold.released.is_some());
    let records = |all: Vec<Readable>| all.into_iter().map(Readable::into_record).collect();
    let unheld = incidents::unheld_pins(ledger, by, &occasion.system, &incident).await?;
    Ok(IncidentFile {
        occasion,
        anchors: anchors(reader).await?,
        state: state_of(index, &incident, &reader.declarations().await?),
        opened_by: incident.by,
        unheld: unheld.iter().map(ToString::to_string).collect(),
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

async fn anchors(reader: &Reader) -> Result<Vec<AnchorState>, Error> {
    let state = |AnchorHealth { name, witness, reach, is_conflict, .. }| AnchorState {
        name,
        witness: witness.map(Into::into),
        reach,
        is_conflict,
    };
    Ok(reader.integrity().await?.anchors.into_iter().map(state).collect())
}

fn tracked((index, finding, is_known): (u64, Finding, bool)) -> TrackedFinding {
    let Finding { rule, severity, status, due, changed, seen, .. } = finding;
    let state = is_known.then_some((status, if status == Status::Open { due } else { changed }));
    TrackedFinding {
        index,
        rule,
        severity: if is_known { severity } else { rule.severity() },
        first: seen.first,
        state,
    }
}

fn state_of(index: u64, incident: &Incident, declared: &[Declared]) -> IncidentState {
    let Incident { title, opened, closed, assessment, reported, .. } = incident.clone();
    let declaration = Declared::for_incident(declared, assessment.map_or(opened, |found| found.aware));
    IncidentState { index, title, opened, closed, assessment, reported, declaration }
}

/// The code and the name of each language that a report can be written in.
pub fn languages() -> Vec<(String, String)> {
    Language::all().into_iter().map(|language| (language.to_string(), language.name())).collect()
}
