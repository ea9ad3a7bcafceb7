//! Leave to take records away. It is given only once the export is itself on record.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::Signer;
use futures::{Stream, StreamExt};
use roaring::RoaringTreemap;
use strum::{Display, EnumString, VariantArray};
use whosent_analysis::{
    Change,
    pack::{self, Manifest},
};
use whosent_evidence::{Hash, Issued, Kind, Period, Timestamp};
use whosent_log::{Entry, Error, LogTransaction, TextAccess, append::signed_tree, masking};
use whosent_store::{
    Head,
    records::{self, Signed, lists::Order},
    system_of,
};

use super::{
    Readable, Reader,
    list::cut_to_page,
    prefetch::{in_parallel, prefetch},
    reporting::{IssuedReport, Reporting},
    withheld::Text,
};
use crate::{filter::Filter, permissions::name_of, persons::lookups::Purpose, wording::one_line};

const RECORDS_PER_QUERY: u64 = 256;
const MAX_RECIPIENT_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum ExportFormat {
    Csv,
    Pdf,
    Bundle,
    Pack,
    Ocsf,
}

#[derive(Clone)]
pub struct Export {
    /// At the checkpoint that ends with the record of this export.
    pub(super) reporting: Reporting,
    pub(super) format: ExportFormat,
    /// The records of an incident file, in place of those that the filter selects.
    pub(super) chosen: Option<RoaringTreemap>,
}

/// What an export has or says only if it is asked to. Its record says so.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// The free text, where that is read only on record.
    pub text: bool,
    /// A report's annex that lists persons by name.
    pub names: bool,
    pub recipient: Option<Recipient>,
}

/// The authority that an export is for.
#[derive(Clone, Debug)]
pub struct Recipient {
    pub authority: String,
    pub case: String,
    /// Of the AI Act: 21 or 74.
    pub article: u8,
}

impl Recipient {
    /// `None` if none of the three is given.
    pub fn typed(authority: Option<&str>, case: Option<&str>, article: Option<&str>) -> Result<Option<Self>, Error> {
        if authority.or(case).or(article).is_none() {
            return Ok(None);
        }
        let short = |what, typed: Option<&str>| {
            let line = one_line(what, typed.unwrap_or_default()).ok().filter(|line| line.len() <= MAX_RECIPIENT_BYTES);
            line.ok_or_else(|| Error::Invalid(format!("give {what}, in up to {MAX_RECIPIENT_BYTES} bytes")))
        };
        let authority = short("the authority's name", authority)?;
        let case = short("the case number", case)?;
        let article =
            article.and_then(|article| article.trim().parse().ok()).filter(|article| [21, 74].contains(article));
        let article =
            article.ok_or_else(|| Error::Invalid("give the article that it was asked under: 21 or 74".into()))?;
        Ok(Some(Self { authority, case, article }))
    }
}

impl Extras {
    /// What follows the format in the export's sentence.
    fn remark(&self) -> String {
        let names = if self.names { ", with the annex of names" } else { "" };
        let recipient = self.recipient.as_ref().map(|Recipient { authority, case, article }| {
            format!(", for {authority} under Article {article}, case {case}")
        });
        format!("{names}{}", recipient.unwrap_or_default())
    }
}

impl From<ExportFormat> for Change {
    fn from(format: ExportFormat) -> Self {
        match format {
            ExportFormat::Csv => Self::Csv,
            ExportFormat::Pdf => Self::Pdf,
            ExportFormat::Bundle => Self::Bundle,
            ExportFormat::Pack => Self::Pack,
            ExportFormat::Ocsf => Self::Ocsf,
        }
    }
}

impl ExportFormat {
    pub const KNOWN: &str = "it must be csv, pdf, bundle, pack or ocsf";
}

impl Reader {
    /// Narrows the period to what the viewer may export. [`Export::filter`] says what is left.
    /// Where free text is read only on record, it is left out.
    pub async fn export(&self, format: ExportFormat, filter: Filter) -> Result<Export, Error> {
        self.export_with(format, filter, &Extras::default()).await
    }

    pub async fn export_with(&self, format: ExportFormat, filter: Filter, extras: &Extras) -> Result<Export, Error> {
        if extras.names && !matches!(format, ExportFormat::Pdf | ExportFormat::Pack) {
            return Err(Error::Invalid("the annex of names is part of a pdf or a pack".into()));
        }
        let Reporting { mut reader, filter } = self.exportable(filter)?;
        if format == ExportFormat::Pack && !filter.terms().is_empty() {
            return Err(Error::Invalid("a pack covers a whole period, and takes no other filter".into()));
        }
        if format == ExportFormat::Pack && self.head.is_closed() && reader.run_over(filter.period).await?.is_none() {
            let problem = "parts were removed after this log was closed, so no pack can prove the period complete";
            return Err(Error::Conflict(format!("{problem}; export a PDF, a CSV or a bundle")));
        }
        let labelled = reader.for_one_person(&filter, Purpose::Export).await?;
        // A person's label is on their records anyway, and an erasure must be able to find it here.
        let redactor = masking::redactor(&self.ledger, system_of(&self.head.name)).await?;
        let is_label = |term: &str| term.starts_with("person") || term.starts_with("about");
        let shown = |term: String| match term {
            term if is_label(&term) => term,
            // No rule could tell a first name among them, and this record never expires.
            term if term.starts_with("q =") => "with some words".into(),
            term => redactor.readable(&term),
        };
        let terms: String = labelled.terms().into_iter().map(|term| format!(", {}", shown(term))).collect();
        reader.withheld.spares_persons =
            terms.is_empty() && matches!(format, ExportFormat::Bundle | ExportFormat::Pack);
        // Too many matches are refused before the export is on record.
        reader.withheld.text = reader.text_for(extras)?.0;
        reader.all_with_words(&filter, Purpose::Export).await?;
        let reader = reader.recording(format, &format!("the records {}{terms}", filter.period), extras).await?;
        Ok(Export { reporting: Reporting { reader, filter }, format, chosen: None })
    }

    /// Whether an export may hold more, after that record, than the records of earlier exports.
    pub async fn has_news(&self, filter: Filter, after: u64) -> Result<bool, Error> {
        let Reporting { reader, filter } = self.exportable(filter)?;
        // Words are sought only by the export itself, which is on record with the text that it read.
        let query = reader.query(&Filter { words: None, ..filter }).await?;
        Ok(records::lists::has_news(&mut self.ledger.connection().await?, &query, after).await?)
    }

    pub(crate) async fn export_chosen(
        self,
        what: &str,
        chosen: RoaringTreemap,
        wants_text: bool,
    ) -> Result<Export, Error> {
        let format = ExportFormat::Pack;
        let filter = Filter::default();
        Ok(Export {
            reporting: Reporting {
                reader: self.recording(format, what, &Extras { text: wants_text, ..Extras::default() }).await?,
                filter,
            },
            format,
            chosen: Some(chosen),
        })
    }

    /// Puts on record that a prepared report is taken away.
    pub async fn export_prepared(&self, index: u64, period: Period, extras: &Extras) -> Result<(), Error> {
        if self.exportable(Filter { period, ..Filter::default() })?.filter.period != period {
            return Err(Error::Forbidden("you may not export all of that report's period".into()));
        }
        let what = format!("the prepared report of record {index}");
        self.clone().recording(ExportFormat::Pdf, &what, &Extras { text: false, ..extras.clone() }).await.map(drop)
    }

    pub(super) fn exportable(&self, filter: Filter) -> Result<Reporting, Error> {
        if !self.may_export() {
            return Err(Error::Forbidden("exporting needs the auditor or compliance role".into()));
        }
        self.within(&self.viewer.export_scope(&self.head.name), filter, "export")
    }

    /// The free text that an export has, and how its record says so.
    fn text_for(&self, extras: &Extras) -> Result<(Text, &'static str), Error> {
        Ok(match (self.text_access(), extras.text) {
            (TextAccess::Open, _) => (Text::Shown, ""),
            (TextAccess::Grant, true) if !self.viewer.is_operator() => {
                return Err(Error::Forbidden(
                    "this system's free text is read only under a grant, and no export has it".into(),
                ));
            }
            (_, true) => (Text::Shown, ", with the free text"),
            (_, false) => (Text::Opened(Default::default()), ", without the free text"),
        })
    }

    async fn recording(mut self, format: ExportFormat, what: &str, extras: &Extras) -> Result<Self, Error> {
        let (text, remark) = self.text_for(extras)?;
        self.withheld.text = text;
        let deed = format!("exported {what}, as {format}{remark}{}", extras.remark());
        let entry = Entry::own(Kind::Export, format.into(), self.viewer.actor(), &deed, self.ledger.keys())?;
        let mut transaction = LogTransaction::about(&self.ledger, &self.head).await?;
        transaction.push(entry);
        Ok(Self { head: transaction.commit_for_head().await?, ..self })
    }
}

impl Export {
    pub fn head(&self) -> &Head {
        &self.reporting.reader.head
    }

    /// When it was made.
    pub fn time(&self) -> Timestamp {
        if self.head().is_closed() { self.reporting.reader.ledger.now() } else { self.head().last_recorded }
    }

    pub fn filter(&self) -> &Filter {
        &self.reporting.filter
    }

    pub fn reporting(&self) -> &Reporting {
        &self.reporting
    }

    /// How many records it holds after that one, or in all.
    pub async fn count(&self, after: Option<u64>) -> Result<u64, Error> {
        match (&self.chosen, after) {
            (Some(chosen), _) => Ok(chosen.len()),
            (None, Some(_)) => Ok(self.indexes_after(after).await?.len()),
            (None, None) => self.reporting.reader.count(self.filter()).await,
        }
    }

    /// Every matching record, oldest first, a batch at a time. Each batch is rendered by the thread that read it, while
    /// it is in that core's cache.
    pub fn records_as<T, Render>(&self, render: Render) -> impl Stream<Item = Result<T, Error>> + Send + use<T, Render>
    where
        T: Send + 'static,
        Render: Fn(Vec<Readable>) -> Result<T, Error> + Copy + Send + Sync + 'static,
    {
        let Reporting { reader, filter } = self.reporting.clone();
        let shown_to = Arc::new(reader.clone());
        let batches = prefetch(async_stream::try_stream! {
            let mut after = None;
            loop {
                let mut rows = reader.rows(&filter, Order::OldestFirst, after, RECORDS_PER_QUERY + 1).await?;
                after = cut_to_page(&mut rows, RECORDS_PER_QUERY);
                yield rows;
                if after.is_none() {
                    break;
                }
            }
        });
        in_parallel(batches.map(move |rows: Result<Vec<Signed>, Error>| {
            let reader = Arc::clone(&shown_to);
            async move { render(reader.listed(&rows?).await?) }
        }))
    }

    /// In the log's order, so that a reader who resumes after the last index misses no late import.
    pub fn records_after(&self, after: Option<u64>) -> impl Stream<Item = Result<Vec<Readable>, Error>> + Send + use<> {
        let export = self.clone();
        async_stream::try_stream! {
            let mut indexes = export.indexes_after(after).await?.into_iter().peekable();
            while indexes.peek().is_some() {
                yield export.reporting.reader.several(indexes.by_ref().take(RECORDS_PER_QUERY as usize).collect()).await?;
            }
        }
    }

    /// Returns its text, and in base64 its signature by the key in force at this export's checkpoint. If that key was
    /// destroyed since, a later one signs, and the manifest shows that it may.
    pub fn sign_manifest(&self, manifest: Manifest) -> Result<(Vec<u8>, String), Error> {
        let ledger = &self.reporting.reader.ledger;
        let (key, later_keys) = ledger.keys().signer_for(&signed_tree(ledger, self.head())?.1)?;
        let text = serde_json::to_vec_pretty(&Manifest { later_keys, ..manifest }).map_err(Error::internal)?;
        let signature = BASE64_STANDARD.encode(key.sign(&pack::signing_message(&text)).to_bytes());
        Ok((text, signature))
    }

    /// Puts the finished file's digest on record.
    pub async fn issue(&self, sha256: Hash) -> Result<(), Error> {
        let Reporting { reader: Reader { ledger, viewer, head, .. }, filter } = &self.reporting;
        let format = self.format.to_string();
        let size = head.checkpoint.size;
        let root = head.checkpoint.root;
        let is_selection = self.chosen.is_some() || !filter.terms().is_empty();
        let deed = format!("was issued a {format} from the checkpoint of {size} records, with the SHA-256 {sha256}");
        let issued = Issued { format, period: filter.period, is_selection, size, root, sha256 };
        let mut entry = Entry::own(Kind::IssuedReport, Change::Issued, viewer.actor(), &deed, ledger.keys())?;
        entry.facts.issued = Some(issued.clone().into());
        let mut transaction = LogTransaction::about(ledger, head).await?;
        let index = transaction.push(entry);
        let time = transaction.log.recorded();
        if !head.is_closed() {
            transaction.save(index, &IssuedReport { issued, by: name_of(viewer), time }).await?;
        }
        transaction.commit().await
    }

    async fn indexes_after(&self, after: Option<u64>) -> Result<RoaringTreemap, Error> {
        if let Some(chosen) = &self.chosen {
            return Ok(chosen.clone());
        }
        let mut indexes = RoaringTreemap::new();
        let start = after.map_or(0, |after| after.saturating_add(1));
        self.reporting.reader.add_matching(self.filter(), start, &mut indexes).await.map(|()| indexes)
    }
}
