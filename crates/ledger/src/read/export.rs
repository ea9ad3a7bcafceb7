//! Leave to take records away. It is given only once the export is itself on record.

use std::collections::BTreeMap;

use futures::Stream;
use strum::{Display, EnumString, VariantArray};
use whosent_evidence::{Kind, figures::Identity};

use super::{Readable, Reader, list::Order};
use crate::{Error, Filter, Head, admin::alias_groups, append::LockedLog, entry::Entry, store::sql};

const RECORDS_PER_QUERY: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum ExportFormat {
    Csv,
    Pdf,
    Bundle,
}

pub struct Export {
    /// At the checkpoint that ends with the record of this export.
    pub(super) reader: Reader,
    pub(super) filter: Filter,
}

impl Reader {
    /// Narrows the period to what the viewer may export. [`Export::filter`] says what is left.
    pub async fn export(&self, format: ExportFormat, mut filter: Filter) -> Result<Export, Error> {
        let allowed = self.viewer.export_scope(&self.head.name);
        let held = allowed.periods().iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ");
        filter.period = match allowed.within(filter.period).periods() {
            [period] => *period,
            [] if held.is_empty() => {
                return Err(Error::Forbidden("exporting needs the auditor or compliance role".into()));
            }
            [] => return Err(Error::Forbidden(format!("you may export only records {held}"))),
            _ => return Err(Error::Invalid(format!("an export covers one period; choose among your roles' {held}"))),
        };
        // A person's subject is on their records anyway, and an erasure must be able to find it here.
        let redactor = self.ledger.redactor(&self.head.name).await?;
        let shown = |term: String| if term.starts_with("person") { term } else { redactor.readable(&term) };
        let terms: String = filter.terms().into_iter().map(|term| format!(", {}", shown(term))).collect();
        let deed = format!("exported the records {}{terms}, as {format}", filter.period);
        let entry = Entry::own(Kind::Export, &format.to_string(), &self.viewer, &deed, &self.ledger.0.keys)?;
        let mut transaction = self.ledger.0.database.write().await?;
        let log = LockedLog::lock(&self.ledger, &mut transaction, &self.head.name).await?;
        let (head, _) = log.append(&mut transaction, vec![entry]).await?;
        if filter.period.starts_after(head.last_recorded) {
            return Err(Error::Invalid("the period has not begun yet".into()));
        }
        transaction.commit().await?;
        let scope = allowed.within(filter.period);
        Ok(Export { reader: Self { head, scope, ..self.clone() }, filter })
    }
}

impl Export {
    pub fn head(&self) -> &Head {
        &self.reader.head
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// Each linked identity, with the one that stands for its person.
    pub async fn aliases(&self) -> Result<BTreeMap<Identity, Identity>, Error> {
        let groups = alias_groups(&mut *self.reader.ledger.0.database.read().await?, sql!("")).await?;
        Ok(groups.iter().flat_map(|group| group.iter().cloned().zip(group.iter().take(1).cloned().cycle())).collect())
    }

    /// Every matching record, oldest first, a batch at a time.
    pub fn records(self) -> impl Stream<Item = Result<Vec<Readable>, Error>> + Send {
        async_stream::try_stream! {
            let mut after = None;
            loop {
                let page = self.reader.page(&self.filter, Order::OldestFirst, after, RECORDS_PER_QUERY).await?;
                yield page.records;
                after = page.next;
                if after.is_none() {
                    break;
                }
            }
        }
    }
}
