//! The file of an issued report. It is kept encrypted, until an erasure reaches a record that it cites.

use std::collections::BTreeSet;

use whosent_analysis::Change;
use whosent_evidence::{Hash, Issued, Kind, Timestamp};
use whosent_log::{Error, LogTransaction};
use whosent_store as store;
use whosent_store::records;

use super::{PreparedReport, find, require_exporter, step_entry};
use crate::{
    permissions::name_of,
    read::{Reader, reporting::IssuedReport},
};

pub struct IssuedFile {
    pub pdf: Vec<u8>,
    /// As its pages give it.
    pub time: Timestamp,
    /// The digest and the revision that it was set from.
    pub seen: (Hash, u64),
    pub sign_offs: Vec<u64>,
    pub cited: BTreeSet<u64>,
}

/// This must be the reader that the file was made with.
pub async fn issue(reader: &Reader, index: u64, file: IssuedFile) -> Result<(), Error> {
    let ledger = reader.ledger();
    let log = reader.head().id;
    require_exporter(reader, find(reader, index).await?.period())?;
    let mut transaction = LogTransaction::begin(ledger, &reader.head().name).await?;
    let mut report = transaction.case::<PreparedReport>(index).await?;
    report.require_as_seen(file.seen)?;
    if !report.is_signed_off() {
        return Err(Error::Conflict("the auditor who wrote its conclusion has not signed it off".into()));
    }
    let has_removal =
        records::has_kind(&mut transaction.database, log, &[Kind::Removal], reader.head().checkpoint.size).await?;
    if !report.sign_offs().eq(file.sign_offs) || has_removal {
        return Err(Error::Conflict("it changed while it was being set; try again".into()));
    }
    let sha256 = Hash::of(&[&file.pdf]);
    let checkpoint = report.preparation.basis.checkpoint()?;
    let size = checkpoint.size;
    let root = checkpoint.root;
    let issued = Issued { format: "pdf".into(), period: report.period(), is_selection: false, size, root, sha256 };
    let deed = format!("issued the prepared report of record {index}, with the SHA-256 {sha256}");
    let mut entry = step_entry(reader, Change::Issued, &deed, report.preparation.digest)?;
    entry.kind = Kind::IssuedReport;
    entry.facts.issued = Some(issued.clone().into());
    entry.facts.refs = [index].into_iter().chain(report.sign_offs()).collect();
    let record = transaction.push(entry);
    transaction.save(record, &IssuedReport { issued, by: name_of(reader.viewer()), time: file.time }).await?;
    report.issued = Some((file.time, sha256));
    transaction.save(index, &report).await?;
    let sealed = ledger.keys().encrypt(&file.pdf, sha256)?;
    store::kept_reports::insert(&mut transaction.database, log, index, sealed, &file.cited).await?;
    transaction.commit().await
}

/// `None` for a draft, after an erasure has taken the file, and while a record that it cites is restricted.
pub async fn kept_file(reader: &Reader, index: u64) -> Result<Option<Vec<u8>>, Error> {
    let Some((_, sha256)) = find(reader, index).await?.issued else { return Ok(None) };
    let mut connection = reader.ledger().connection().await?;
    let cited = store::kept_reports::cited_by(&mut connection, reader.head().id, index).await?;
    if cited.into_iter().any(|record| reader.is_restricted(record)) {
        return Ok(None);
    }
    let Some(sealed) = store::kept_reports::find(&mut connection, reader.head().id, index).await? else {
        return Ok(None);
    };
    let pdf = reader.ledger().keys().decrypt(&sealed, sha256);
    pdf.map(Some).ok_or_else(|| Error::Damaged(format!("the kept file of report {index} was altered")))
}
