//! The searches that an account keeps for itself.

use serde::{Deserialize, Serialize};
use whosent_identity::Viewer;
use whosent_log::{
    Error, Ledger,
    preferences::{self, Preference},
    search::{Passages, Words},
};
use whosent_store as store;

use crate::wording::one_line;

const MAX_SAVED: usize = 50;
const MAX_NAME_BYTES: usize = 80;
const MAX_QUERY_BYTES: usize = 4000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedSearch {
    pub name: String,
    /// The names and values of its query string.
    pub pairs: Vec<(String, String)>,
}

#[derive(Default, Serialize, Deserialize)]
struct SavedSearches(Vec<SavedSearch>);

impl Preference for SavedSearches {
    const KIND: &str = "saved searches";
}

/// In the order in which they were saved.
pub async fn list(ledger: &Ledger, by: &Viewer) -> Result<Vec<SavedSearch>, Error> {
    Ok(preferences::of::<SavedSearches>(ledger, by.account_id()).await?.0)
}

pub async fn save(ledger: &Ledger, by: &Viewer, name: &str, pairs: Vec<(String, String)>) -> Result<(), Error> {
    let name = checked_name(name)?;
    if !(1..=MAX_QUERY_BYTES).contains(&pairs.iter().map(|(name, value)| name.len() + value.len()).sum()) {
        return Err(Error::Invalid(format!("a saved search has words or filters, of up to {MAX_QUERY_BYTES} bytes")));
    }
    let add = |SavedSearches(all): &mut SavedSearches| {
        if all.iter().any(|other| other.name == name) {
            return Err(Error::Conflict("name: you have a saved search of that name".into()));
        }
        if all.len() >= MAX_SAVED {
            return Err(Error::Conflict(format!("you have {MAX_SAVED} saved searches; delete one first")));
        }
        all.push(SavedSearch { name, pairs });
        Ok(())
    };
    preferences::change(ledger, by.account_id(), add).await
}

pub async fn delete(ledger: &Ledger, by: &Viewer, name: &str) -> Result<(), Error> {
    let delete = |SavedSearches(all): &mut SavedSearches| {
        all.retain(|search| search.name != name);
        Ok(())
    };
    preferences::change(ledger, by.account_id(), delete).await
}

pub(crate) fn checked_name(typed: &str) -> Result<String, Error> {
    let name = one_line("a name", typed).ok().filter(|name| name.len() <= MAX_NAME_BYTES);
    name.ok_or_else(|| Error::Invalid(format!("name: give one, of up to {MAX_NAME_BYTES} bytes")))
}

/// Whether a search would find a person by those names, or `names_them` finds one in its filters.
pub(crate) fn would_find(pairs: &[(String, String)], names: &Passages, names_them: impl Fn(&str) -> bool) -> bool {
    pairs.iter().any(|(name, value)| {
        names_them(value) || (name == "q" && value.parse::<Words>().is_ok_and(|words| words.name_sender(names)))
    })
}

/// Deletes everyone's searches that [would find](would_find) the person in that system.
pub(crate) async fn forget(
    ledger: &Ledger,
    system: &str,
    names: &Passages,
    names_them: impl Fn(&str) -> bool + Sync,
) -> Result<(), Error> {
    let is_for_them = |search: &SavedSearch| {
        let is_elsewhere =
            search.pairs.iter().any(|(name, value)| name == "system" && store::system_of(value.trim()) != system);
        !is_elsewhere && (names_them(&search.name) || would_find(&search.pairs, names, &names_them))
    };
    let accounts = store::preferences::accounts_with(&mut ledger.connection().await?, SavedSearches::KIND).await?;
    for account in accounts {
        let delete = |SavedSearches(all): &mut SavedSearches| {
            all.retain(|search| !is_for_them(search));
            Ok(())
        };
        preferences::change(ledger, account, delete).await?;
    }
    Ok(())
}
