//! Conditions on any table that has a `subject` and an `issuer`.

use whosent_analysis::figures::Identity;

use crate::{
    Error,
    row::Row,
    search::searchable,
    statement::{Sql, sql},
};

pub(crate) fn is_any_of<'a>(identities: impl IntoIterator<Item = &'a Identity>) -> Sql {
    Sql::any(identities.into_iter().map(is))
}

pub(crate) fn is((subject, issuer): &Identity) -> Sql {
    sql!("(subject = ? AND COALESCE(issuer, '') = ?)", searchable(subject), issuer.as_deref().unwrap_or_default())
}

/// The list of their subjects.
pub(crate) fn subjects_of(identities: &[Identity]) -> Sql {
    Sql::list(identities.iter().map(|(subject, _)| subject.as_str()))
}

pub(crate) fn identity_in(row: &Row) -> Result<Identity, Error> {
    Ok((row.get("subject")?, row.get("issuer")?))
}
