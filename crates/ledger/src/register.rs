//! What an organisation declares about each system. Each change is a record.

use chrono::NaiveDate;
use sqlx::AnyConnection;
use whosent_analysis::{
    figures::Declared,
    law::{Binding, Description, dates, validate_declaration},
};
use whosent_evidence::{Declaration, Kind, PartName};
use whosent_redact::without_secrets;

use crate::{
    Error, Ledger, Reader, Viewer,
    entry::Entry,
    ingest::summarise,
    parse_zone,
    store::{logs::open_log_of, sql},
    writing::{Case, Writing},
};

const MAX_LINE_BYTES: usize = 900;

impl Case for Declaration {
    const KIND: Kind = Kind::Declaration;
}

impl Ledger {
    /// A high-risk system's policy is marked so too, and keeps arguments and results from then on.
    pub async fn declare(
        &self,
        by: &Viewer,
        system: &str,
        declaration: Declaration,
        description: Description,
    ) -> Result<(), Error> {
        let head = self.governed(by, system).await?;
        let declaration = validate_declaration(declaration).map_err(Error::Invalid)?;
        if let Some(hours) = &declaration.hours {
            parse_zone(&hours.zone)?;
        }
        let summary = summarise(&in_single_lines(description)?.summary());
        if summary.cut {
            return Err(Error::Invalid("the texts of a declaration have up to 2,000 bytes together".into()));
        }
        let mut entry = Entry::own(Kind::Declaration, "declared", by, "declared the system", &self.0.keys)?;
        entry.facts.declaration = Some(declaration.clone().into());
        entry.add(PartName::Summary, Some(summary), &self.0.keys)?;
        let policy = self.policy_in(&mut *self.0.database.read().await?, head.id).await?;
        let for_high_risk = policy.clone().for_high_risk();
        if declaration.high_risk && for_high_risk != policy {
            self.set_policy(by, system, for_high_risk, Some("The system was declared high-risk")).await?;
        }
        let mut writing = Writing::begin(self, system).await?;
        let index = writing.push(entry);
        writing.save(index, &declaration).await?;
        writing.commit().await
    }

    pub async fn declarations(&self, by: &Viewer, system: &str) -> Result<Vec<Declared>, Error> {
        self.reader(by, system).await?.declarations().await
    }

    /// Whether Article 19 or 26(6) binds the system on that day.
    pub(crate) async fn must_keep_logs(
        &self,
        connection: &mut AnyConnection,
        log: i64,
        day: NaiveDate,
    ) -> Result<bool, Error> {
        let log = open_log_of(connection, log).await?;
        let newest = self.cases_where::<Declaration>(connection, log, sql!(" ORDER BY idx DESC LIMIT 1")).await?.pop();
        Ok(match newest {
            Some((_, declaration)) => Binding::of(&declaration).binds_on(day),
            // Only the policy says that it is high-risk, so the earliest date is taken.
            None => self.policy_in(connection, log).await?.is_high_risk && dates::ANNEX_III <= day,
        })
    }
}

impl Reader {
    /// Newest first. They describe the system, so no period limits them.
    pub async fn declarations(&self) -> Result<Vec<Declared>, Error> {
        let (ledger, head, mut all) = (self.ledger(), self.head(), Vec::new());
        let cases = ledger.cases::<Declaration>(&mut *ledger.0.database.read().await?, head.id).await?;
        for (index, _) in cases.into_iter().filter(|&(index, _)| index < head.checkpoint.size) {
            all.extend(Declared::of(&*self.background(index).await?));
        }
        Ok(all)
    }
}

fn in_single_lines(typed: Description) -> Result<Description, Error> {
    let required = |what, text: Option<String>| one_line(what, &text.unwrap_or_default()).map(Some);
    let optional = |what, text: Option<String>| {
        text.filter(|text| !text.trim().is_empty()).map(|text| one_line(what, &text)).transpose()
    };
    Ok(Description {
        purpose: required("the purpose", typed.purpose)?,
        overseer: required("who oversees it", typed.overseer)?,
        entity: optional("the legal entity", typed.entity)?,
        provider: optional("the provider", typed.provider)?,
        version: optional("the version", typed.version)?,
    })
}

/// Names stay in it, and secrets do not.
pub(crate) fn one_line(what: &str, typed: &str) -> Result<String, Error> {
    let line = without_secrets(&typed.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned();
    let fits = (1..=MAX_LINE_BYTES).contains(&line.len());
    fits.then_some(line).ok_or_else(|| Error::Invalid(format!("give {what}, in up to {MAX_LINE_BYTES} bytes")))
}
