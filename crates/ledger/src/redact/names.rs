//! The subjects and names of the persons on a system's records.

use std::{collections::BTreeSet, ops::Range};

use aho_corasick::AhoCorasick;
use sqlx::{AnyConnection, Row};
use whosent_evidence::Person;

use crate::{
    Error,
    privacy::about_agents,
    store::{Sql, columns::searchable, logs::lineage_of, sql},
};

/// A shorter name would be found all over.
const MIN_BYTES: usize = 3;
const ROWS_PER_INSERT: usize = 200;
/// PostgreSQL cannot index much more. Only control characters, which grow when stored, take a pair past it.
const MAX_PAIR_BYTES: usize = 2 << 10;
/// From here on lie the scripts that put no space around a name, such as Hangul with its particles.
const FIRST_UNSPACED: char = '\u{2e80}';

/// Finds whole names, in any letter case.
#[derive(Default)]
pub(crate) struct Names {
    all: BTreeSet<String>,
    finder: Option<AhoCorasick>,
}

impl Names {
    pub fn new(names: impl IntoIterator<Item = String>) -> Result<Self, Error> {
        let all: BTreeSet<String> = names.into_iter().collect();
        // A short number is a count or an id far more often than it is that person.
        let is_distinct =
            |name: &&str| name.len() >= MIN_BYTES && (name.len() > 6 || name.contains(char::is_alphabetic));
        let names = all.iter().map(|name| name.trim()).filter(is_distinct);
        let spellings: BTreeSet<String> = names
            .flat_map(|name| [name.into(), name.to_lowercase(), name.to_uppercase()])
            .flat_map(as_in_urls)
            .collect();
        let finder =
            (!spellings.is_empty()).then(|| AhoCorasick::builder().ascii_case_insensitive(true).build(spellings));
        Ok(Self { finder: finder.transpose().map_err(Error::internal)?, all })
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.contains(name)
    }

    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let is_letter =
            |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() && letter < FIRST_UNSPACED);
        let is_inside_word =
            move |at: usize| is_letter(text[..at].chars().next_back()) && is_letter(text[at..].chars().next());
        // Text that holds JSON can have an escaped line break just before a name.
        let follows_escape = |at: usize| ["\\n", "\\r", "\\t"].iter().any(|escape| text[..at].ends_with(escape));
        let found =
            self.finder.iter().flat_map(move |finder| finder.find_overlapping_iter(text)).map(|found| found.range());
        found.filter(move |name| {
            (!is_inside_word(name.start) || follows_escape(name.start)) && !is_inside_word(name.end)
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.find(text).next().is_some()
    }
}

fn as_in_urls(name: String) -> [String; 3] {
    let in_query: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
    [in_query.replace('+', "%20"), in_query, name]
}

pub(super) async fn known(connection: &mut AnyConnection, log: i64) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    for row in sql!("SELECT subject, name FROM names WHERE log IN ").then(lineage_of(log)).rows(connection).await? {
        names.extend([row.try_get("subject")?, row.try_get("name")?]);
    }
    Ok(names)
}

pub(crate) async fn remember(transaction: &mut AnyConnection, log: i64, persons: Vec<&Person>) -> Result<(), Error> {
    let mut pairs: BTreeSet<_> = persons.iter().map(|person| (person.subject.as_str(), person.label())).collect();
    pairs.retain(|&(subject, name)| searchable(subject).len() + searchable(name).len() <= MAX_PAIR_BYTES);
    let mut added = 0;
    for chunk in Vec::from_iter(pairs).chunks(ROWS_PER_INSERT) {
        let rows = chunk.iter().map(|&(subject, name)| sql!("(?, ?, ?)", log, searchable(subject), name));
        let Some(rows) = Sql::join(rows, ", ") else { continue };
        added +=
            sql!("INSERT INTO names VALUES ").then(rows).then(sql!(" ON CONFLICT DO NOTHING")).run(transaction).await?;
    }
    if added > 0 { renew(transaction, log).await } else { Ok(()) }
}

/// Forgets those whom no agent's record names any more.
pub(crate) async fn forget_absent(transaction: &mut AnyConnection, log: i64) -> Result<(), Error> {
    let delete = sql!(
        "DELETE FROM names WHERE log = ? AND NOT EXISTS (SELECT 1 FROM records
         WHERE records.log = names.log AND records.subject = names.subject",
        log
    );
    if delete.then(about_agents()).then(sql!(")")).run(transaction).await? > 0 {
        renew(transaction, log).await
    } else {
        Ok(())
    }
}

/// Has every server make the system's redactor anew.
pub(crate) async fn renew(transaction: &mut AnyConnection, log: i64) -> Result<(), Error> {
    let update = sql!("UPDATE logs SET redaction_version = redaction_version + 1 WHERE id = ");
    update.then(sql!("(SELECT COALESCE(successor, id) FROM logs WHERE id = ?)", log)).run(transaction).await.map(drop)
}
