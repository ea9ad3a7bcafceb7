//! Prepares a report to be handed in, makes it again from its checkpoint, and issues it.

use chrono_tz::Tz;
use whosent_analysis::figures::Figures;
use whosent_evidence::{Period, Timestamp};
use whosent_governance::{
    DueReport, Extras, IssuedFile, Preparation, PreparedReport, Reader, Reporting, parse_zone, reports,
};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger};
use whosent_report::{Form, HandIn, Language, Occasion, Report, Statement, Surroundings};

use crate::{
    figure_jobs::{FigureJobs, Running, Wanted},
    reports::{occasion, report, report_with},
    typesetting::typeset,
};

/// How a prepared report is wanted. With the default, an issued one is the file that was kept.
#[derive(Default)]
pub struct Edition {
    pub language: Option<Language>,
    pub extras: Extras,
    /// Whether to make it from its checkpoint in any case.
    pub is_made_again: bool,
}

/// Returns the index of its record.
pub async fn prepare_report(reader: &Reader, period: Period, zone: Tz, language: Language) -> Result<u64, Error> {
    let basis = reader.basis(period)?;
    let reporting = reader.reporting_at(&basis)?;
    let occasion = occasion(reporting.reader(), Form::Pdf, zone, basis.time());
    let report = report(&reporting, occasion, &Extras::default(), drop).await?;
    let preparation = Preparation {
        basis,
        zone: zone.to_string(),
        language: language.to_string(),
        surroundings: serde_json::to_value(&report.surroundings).map_err(Error::internal)?,
        digest: report.digest().map_err(Error::internal)?,
        findings: report.findings().into_iter().map(|(key, _)| key).collect(),
    };
    reports::prepare(reader, preparation).await
}

/// One system's failure holds up no other, and is returned at the end. Returns each report's system and index.
pub async fn prepare_due_reports(ledger: &Ledger) -> Result<Vec<(String, u64)>, Error> {
    let prepare = async |due: Result<DueReport, Error>| {
        let DueReport { reader, period, schedule } = due?;
        let zone = parse_zone(&schedule.zone)?;
        let language = schedule.language.parse().unwrap_or_default();
        Ok((reader.head().name.clone(), prepare_report(&reader, period, zone, language).await?))
    };
    let mut prepared = Vec::new();
    for due in reports::due(ledger).await? {
        prepared.push(prepare(due).await);
    }
    prepared.into_iter().collect()
}

/// For its page. It is made from its checkpoint, with what has been written in it since.
pub async fn prepared_page(
    jobs: &FigureJobs,
    by: &Viewer,
    reader: &Reader,
    index: u64,
) -> Result<Result<(PreparedReport, Report), Running>, Error> {
    let edition = Edition::default();
    let (reporting, occasion) = basis_of(reader, index, Form::Page, &edition).await?;
    Ok(match jobs.figures(by, reader, &reporting, occasion, Wanted::Prepared(index)).await? {
        Ok((occasion, figures)) => Ok(with_statements(reader, index, &reporting, occasion, figures, &edition).await?),
        Err(running) => Err(running),
    })
}

/// As [`prepared_page`], however long it takes.
pub async fn prepared_report(
    reader: &Reader,
    index: u64,
    form: Form,
    edition: &Edition,
) -> Result<(PreparedReport, Report), Error> {
    let (reporting, occasion) = basis_of(reader, index, form, edition).await?;
    let figures = reporting.figures(occasion.issued, occasion.zone, drop).await?;
    with_statements(reader, index, &reporting, occasion, figures, edition).await
}

async fn basis_of(reader: &Reader, index: u64, form: Form, edition: &Edition) -> Result<(Reporting, Occasion), Error> {
    let Preparation { basis, zone, language, .. } = reports::find(reader, index).await?.preparation;
    let reporting = reader.reporting_at(&basis)?;
    let language = edition.language.unwrap_or(language.parse().unwrap_or_default());
    let occasion = Occasion { language, ..occasion(reporting.reader(), form, parse_zone(&zone)?, basis.time()) };
    Ok((reporting, occasion))
}

async fn with_statements(
    reader: &Reader,
    index: u64,
    reporting: &Reporting,
    occasion: Occasion,
    figures: Figures,
    edition: &Edition,
) -> Result<(PreparedReport, Report), Error> {
    let (prepared, mut written) = reports::statements(reader, index).await?;
    let Preparation { surroundings, digest, .. } = &prepared.preparation;
    let mut surroundings: Surroundings = serde_json::from_value(surroundings.clone()).map_err(Error::internal)?;
    for incident in &mut surroundings.incidents {
        incident.title = reporting.title_of_incident(incident.index).await?;
    }
    let mut report = report_with(reporting, occasion, figures, surroundings, &edition.extras).await?;
    let mut statement = |record: u64| {
        let whosent_governance::Statement { time, account, text } = written.remove(&record)?;
        Some(Statement { record, time, account, text })
    };
    report.hand_in = Some(HandIn {
        index,
        digest: *digest,
        scope: prepared.scope.and_then(&mut statement),
        conclusion: prepared.conclusion.and_then(&mut statement),
        responses: prepared
            .responses
            .iter()
            .filter_map(|(key, &record)| Some((key.clone(), statement(record)?)))
            .collect(),
        sign_offs: prepared.sign_offs().filter_map(&mut statement).collect(),
        issued: prepared.issued.map(|(time, _)| time),
    });
    Ok((prepared, report))
}

/// `revision` is the one that the reader was shown.
pub async fn issue_report(reader: &Reader, index: u64, revision: u64, now: Timestamp) -> Result<(), Error> {
    let (prepared, mut report) = prepared_report(reader, index, Form::Pdf, &Edition::default()).await?;
    report.hand_in.iter_mut().for_each(|hand_in| hand_in.issued = Some(now));
    let seen = (report.digest().map_err(Error::internal)?, revision);
    let cited = report.document().cited_records();
    let sign_offs = prepared.sign_offs().collect();
    reports::issue(reader, index, IssuedFile { pdf: pdf_of(report).await?, time: now, seen, sign_offs, cited }).await
}

/// Taking it away is on record.
pub async fn prepared_pdf(reader: &Reader, index: u64, edition: &Edition) -> Result<Vec<u8>, Error> {
    let prepared = reports::find(reader, index).await?;
    reader.export_prepared(index, prepared.period(), &edition.extras).await?;
    let is_other_language =
        edition.language.is_some_and(|language| language.to_string() != prepared.preparation.language);
    if !(edition.is_made_again || edition.extras.names || is_other_language)
        && let Some(pdf) = reports::kept_file(reader, index).await?
    {
        return Ok(pdf);
    }
    // The recipient is on record. It is not printed, since the pages are those that were signed off.
    let extras = Extras { recipient: None, ..edition.extras.clone() };
    pdf_of(prepared_report(reader, index, Form::Pdf, &Edition { extras, ..*edition }).await?.1).await
}

async fn pdf_of(report: Report) -> Result<Vec<u8>, Error> {
    let made = report.hand_in.as_ref().and_then(|hand_in| hand_in.issued).unwrap_or(report.occasion.issued);
    typeset(report.document(), made, Some(report.occasion.note), Vec::new()).await
}
