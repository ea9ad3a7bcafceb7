//! Puts each look at a person on record, and tells the person when there was one.

use chrono::TimeDelta;
use sqlx::{AnyConnection, Row};
use strum::{EnumString, IntoStaticStr};
use whosent_evidence::{Hash, Kind, Timestamp};

use super::{KnownPerson, Selection, identify::logs_of};
use crate::{
    Error, Head, Ledger, Viewer,
    store::{Sql, records::index_of, sql},
    writing::Writing,
};

/// Paging through a list, or going back to it, is one look.
const SAME_LOOK: TimeDelta = TimeDelta::minutes(15);
const MAX_LISTED: u64 = 200;
const ROWS_PER_INSERT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Purpose {
    Search,
    Export,
    Text,
    Request,
}

/// That someone looked at a person. It does not say who: the person is owed the date and the purpose.
#[derive(Debug)]
pub struct Lookup {
    pub system: String,
    /// Its record.
    pub index: u64,
    pub time: Timestamp,
    pub purpose: Purpose,
}

impl Purpose {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Search => "The person's records were searched for and listed",
            Self::Export => "The person's records were exported",
            Self::Text => "The text of one of the person's sessions was opened",
            Self::Request => "The person was looked up to handle a data subject request",
        }
    }

    pub fn told_to_person(self) -> &'static str {
        match self {
            Self::Search => "Your records were searched for and listed",
            Self::Export => "Your records were exported",
            Self::Text => "The text of one of your sessions was opened",
            Self::Request => "You were looked up to handle a data subject request",
        }
    }

    fn deed(self, whom: &str) -> String {
        match self {
            Self::Search | Self::Text => format!("looked up {whom}"),
            Self::Export => format!("looked up {whom}, for an export"),
            Self::Request => format!("looked up {whom}, for a data subject request"),
        }
    }
}

impl Ledger {
    /// When the viewer was looked at, in any system. Newest first.
    pub async fn own_lookups(&self, by: &Viewer) -> Result<Vec<Lookup>, Error> {
        let selection =
            Selection { identities: self.identities_of(by).await?.into_iter().collect(), ..Selection::default() };
        self.lookups_where(&selection, sql!("")).await
    }

    pub(crate) async fn lookups_in(&self, head: &Head, selection: &Selection) -> Result<Vec<Lookup>, Error> {
        self.lookups_where(selection, sql!(" AND log IN ").then(logs_of(head))).await
    }

    /// It is on disk when this returns, unless the same look was recorded a moment ago. `people` can be empty.
    pub(crate) async fn record_lookup(
        &self,
        by: &Viewer,
        head: &Head,
        purpose: Purpose,
        people: &[KnownPerson],
    ) -> Result<(), Error> {
        let mut selection = Selection::default();
        people.iter().for_each(|person| selection.add(person.selection()));
        let keys = self.lookup_keys(&selection);
        let recent = sql!(
            "SELECT COUNT(DISTINCT person) AS count FROM lookups WHERE log = ? AND account = ? AND purpose = ? AND time > ?
             AND person IN ",
            head.successor.unwrap_or(head.id),
            by.account_number(),
            <&str>::from(purpose),
            self.now().plus(-SAME_LOOK)
        );
        let recent = recent.then(Sql::list(keys.iter().copied())).one(&mut *self.0.database.read().await?).await?;
        if index_of(&recent, "count")? == keys.len() as u64 {
            return Ok(());
        }
        // What was typed is not kept, since it may name someone of whom nothing else is on record.
        let named: Vec<String> = people.iter().map(|person| format!("the person {}", person.label())).collect();
        let whom = if named.is_empty() { "a person who is not on record".into() } else { named.join(" and ") };
        let mut writing = Writing::about(self, head).await?;
        let index = writing.deed((Kind::Access, "looked_up"), by, &purpose.deed(&whom), None)?;
        writing.note_lookup(by, index, purpose, &selection).await?;
        writing.commit().await
    }

    pub(crate) async fn forget_lookups(
        &self,
        transaction: &mut AnyConnection,
        head: &Head,
        selection: &Selection,
    ) -> Result<(), Error> {
        let delete = sql!("DELETE FROM lookups WHERE person IN ").then(Sql::list(self.lookup_keys(selection)));
        delete.then(sql!(" AND log IN ")).then(logs_of(head)).run(transaction).await.map(drop)
    }

    async fn lookups_where(&self, selection: &Selection, condition: Sql) -> Result<Vec<Lookup>, Error> {
        let select =
            sql!("SELECT DISTINCT name, idx, time, purpose FROM lookups JOIN logs ON logs.id = log WHERE person IN ")
                .then(Sql::list(self.lookup_keys(selection)))
                .then(condition)
                .then(sql!(" ORDER BY time DESC, idx DESC LIMIT ?", MAX_LISTED));
        let mut lookups = Vec::new();
        for row in select.rows(&mut *self.0.database.read().await?).await? {
            lookups.push(Lookup {
                system: row.try_get("name")?,
                index: index_of(&row, "idx")?,
                time: Timestamp::from_micros(row.try_get("time")?),
                purpose: row.try_get::<&str, _>("purpose")?.parse().map_err(Error::internal)?,
            });
        }
        Ok(lookups)
    }

    /// Never empty: there is one key for nobody.
    fn lookup_keys(&self, selection: &Selection) -> Vec<Hash> {
        let senders = selection.identities.iter().map(|identity| self.mark(identity));
        let affected = selection.pseudonyms.iter().map(|pseudonym| self.0.keys.identify(&["pseudonym", pseudonym]));
        let mut keys: Vec<Hash> = senders.chain(affected).collect();
        keys.sort_by_key(|key| key.0);
        keys.dedup();
        if keys.is_empty() { vec![Hash::ZERO] } else { keys }
    }
}

impl Writing {
    /// Files the record at `index` as a look at those persons.
    pub(crate) async fn note_lookup(
        &mut self,
        by: &Viewer,
        index: u64,
        purpose: Purpose,
        whom: &Selection,
    ) -> Result<(), Error> {
        let (log, time) = (self.log.head().id, self.log.recorded());
        let row =
            |&key: &Hash| sql!("(?, ?, ?, ?, ?, ?)", key, log, index, time, <&str>::from(purpose), by.account_number());
        for chunk in self.ledger.lookup_keys(whom).chunks(ROWS_PER_INSERT) {
            let Some(rows) = Sql::join(chunk.iter().map(row), ", ") else { continue };
            sql!("INSERT INTO lookups VALUES ").then(rows).run(&mut self.transaction).await?;
        }
        Ok(())
    }
}
