//! What an organisation declares about each system. Each change is a record.

use chrono::NaiveDate;
use whosent_analysis::{
    Change,
    figures::Declared,
    law::{Binding, Description, dates, validate_declaration},
};
use whosent_evidence::{Declaration, Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{Entry, Error, Ledger, LogTransaction, cases, limits::summarise, policy};
use whosent_store as store;
use whosent_store::{Connection, LogId};

use crate::{permissions, policies, read::access, time::parse_zone, wording::one_line};

/// A high-risk system's policy is marked so too, and keeps arguments and results from then on.
pub async fn declare(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    declaration: Declaration,
    description: Description,
) -> Result<(), Error> {
    let head = permissions::governed(ledger, by, system).await?;
    let (declaration, description) = checked(declaration, description)?;
    let summary = summarise(&description.summary());
    let mut entry = Entry::own(Kind::Declaration, Change::Declared, by.actor(), "declared the system", ledger.keys())?;
    entry.facts.declaration = Some(declaration.clone().into());
    entry.add(PartName::Summary, Some(summary), ledger.keys())?;
    let policy = policy::in_force(ledger, &mut ledger.connection().await?, head.id).await?;
    let for_high_risk = policy.clone().for_high_risk();
    if declaration.high_risk && for_high_risk != policy {
        policies::set(ledger, by, system, for_high_risk, Some("The system was declared high-risk")).await?;
    }
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let index = transaction.push(entry);
    transaction.save(index, &declaration).await?;
    transaction.commit().await
}

/// As [`declare`] would store them.
pub fn checked(declaration: Declaration, description: Description) -> Result<(Declaration, Description), Error> {
    let declaration = validate_declaration(declaration).map_err(Error::Invalid)?;
    if let Some(hours) = &declaration.hours {
        parse_zone(&hours.zone)?;
    }
    let description = in_single_lines(description)?;
    if summarise(&description.summary()).cut {
        return Err(Error::Invalid("the texts of a declaration have up to 2,000 bytes together".into()));
    }
    Ok((declaration, description))
}

/// Newest first.
pub async fn list(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<Declared>, Error> {
    access::reader(ledger, by, system).await?.declarations().await
}

/// Whether Article 19 or 26(6) binds the system on that day.
pub(crate) async fn must_keep_logs(
    ledger: &Ledger,
    connection: &mut Connection,
    log: LogId,
    day: NaiveDate,
) -> Result<bool, Error> {
    let log = store::logs::open_log_of(connection, log).await?;
    let newest = cases::newest::<Declaration>(ledger, connection, log).await?;
    Ok(match newest {
        Some((_, declaration)) => Binding::of(&declaration).binds_on(day),
        // Only the policy says that it is high-risk, so the earliest date is taken.
        None => policy::in_force(ledger, connection, log).await?.is_high_risk && dates::ANNEX_III <= day,
    })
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
