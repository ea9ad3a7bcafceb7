//! The file of an issued report. It is kept encrypted, until an erasure reaches a record that it cites.

use std::collections::BTreeSet;

use sqlx::Row;
use whosent_evidence::{Hash, Issued, Kind, Timestamp};

use super::PreparedReport;
use crate::{
    Error, IssuedReport, Reader,
    privacy::name_of,
    store::{Sql, records::index_of, sql},
    writing::Writing,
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

impl Reader {
    /// This must be the reader that the file was made with.
    pub async fn issue_report(&self, index: u64, file: IssuedFile) -> Result<(), Error> {
        let (ledger, log) = (self.ledger(), self.head().id);
        self.require_exporter(self.prepared_report(index).await?.period())?;
        let mut writing = Writing::begin(ledger, &self.head().name).await?;
        let mut report = writing.case::<PreparedReport>(index).await?;
        report.require_as_seen(file.seen)?;
        if !report.is_signed_off() {
            return Err(Error::Conflict("the auditor who wrote its conclusion has not signed it off".into()));
        }
        let removal = sql!(
            "SELECT 1 FROM records WHERE log = ? AND idx >= ? AND kind = 'removal'",
            log,
            self.head().checkpoint.size
        );
        if !report.sign_offs().eq(file.sign_offs) || removal.optional(&mut writing.transaction).await?.is_some() {
            return Err(Error::Conflict("it changed while it was being set; try again".into()));
        }
        let (sha256, checkpoint) = (Hash::of(&[&file.pdf]), report.preparation.basis.checkpoint()?);
        let (size, root) = (checkpoint.size, checkpoint.root);
        let issued = Issued { format: "pdf".into(), period: report.period(), is_selection: false, size, root, sha256 };
        let deed = format!("issued the prepared report of record {index}, with the SHA-256 {sha256}");
        let mut entry = self.step_entry("issued", &deed, report.preparation.digest)?;
        (entry.kind, entry.facts.issued) = (Kind::IssuedReport, Some(issued.clone().into()));
        entry.facts.refs = [index].into_iter().chain(report.sign_offs()).collect();
        let record = writing.push(entry);
        writing.save(record, &IssuedReport { issued, by: name_of(self.viewer()), time: file.time }).await?;
        report.issued = Some((file.time, sha256));
        writing.save(index, &report).await?;
        let sealed = ledger.0.keys.encrypt(&file.pdf, sha256)?;
        sql!("INSERT INTO kept_reports VALUES (?, ?, ?)", log, index, sealed).run(&mut writing.transaction).await?;
        for cited in file.cited {
            sql!("INSERT INTO report_citations VALUES (?, ?, ?)", log, cited, index)
                .run(&mut writing.transaction)
                .await?;
        }
        writing.commit().await
    }

    /// `None` for a draft, after an erasure has taken the file, and while a record that it cites is restricted.
    pub async fn kept_report(&self, index: u64) -> Result<Option<Vec<u8>>, Error> {
        let Some((_, sha256)) = self.prepared_report(index).await?.issued else { return Ok(None) };
        let cited = sql!("SELECT idx FROM report_citations WHERE log = ? AND report = ?", self.head().id, index);
        for row in cited.rows(&mut *self.ledger().0.database.read().await?).await? {
            if self.is_restricted(index_of(&row, "idx")?) {
                return Ok(None);
            }
        }
        let select = sql!("SELECT sealed FROM kept_reports WHERE log = ? AND report = ?", self.head().id, index);
        let Some(row) = select.optional(&mut *self.ledger().0.database.read().await?).await? else { return Ok(None) };
        let pdf = self.ledger().0.keys.decrypt(row.try_get("sealed")?, sha256);
        pdf.map(Some).ok_or_else(|| Error::Damaged(format!("the kept file of report {index} was altered")))
    }
}

impl Writing {
    pub(crate) async fn drop_reports_citing(&mut self, records: &[u64]) -> Result<(), Error> {
        let log = self.log_id();
        let citing = sql!("SELECT DISTINCT report FROM report_citations WHERE log = ? AND idx IN ", log);
        for row in citing.then(Sql::list(records.iter().copied())).rows(&mut self.transaction).await? {
            for table in ["report_citations", "kept_reports"] {
                let this = sql!(" WHERE log = ? AND report = ?", log, index_of(&row, "report")?);
                sql!("DELETE FROM ").then(sql!(table)).then(this).run(&mut self.transaction).await?;
            }
        }
        Ok(())
    }
}
