//! Legal holds. One outranks retention and erasure until it is released; its review date only flags it.

use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use whosent_evidence::{Hash, Kind, Timestamp};

use super::{Extent, name_of, needs, stated};
use crate::{
    Error, Ledger, Role, Viewer,
    ingest::session_tag,
    keys::random,
    protection::Measure,
    read::occurred_in,
    store::{Sql, logs::open_log_of, sql},
    writing::{Case, Writing},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hold {
    pub extent: Extent,
    pub reason: String,
    pub by: String,
    pub placed: Timestamp,
    pub review: Timestamp,
    pub released: Option<Timestamp>,
    /// `None` if the first release placed it.
    #[serde(default)]
    pub(super) id: Option<Hash>,
}

impl Case for Hold {
    const KIND: Kind = Kind::Hold;
}

impl Hold {
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.released.is_none() && self.review <= now
    }

    /// It stays the same when a successor log takes the hold over.
    pub(super) fn id(&self) -> Hash {
        self.id.unwrap_or_else(|| Hash::of(&[&self.placed.micros().to_be_bytes()]))
    }
}

impl Ledger {
    /// Those placed in the viewer's periods, or by them. Newest first.
    pub async fn holds(&self, by: &Viewer, system: &str) -> Result<Vec<(u64, Hold)>, Error> {
        let head = self.system_for(by, system).await?;
        let mut holds = self.cases::<Hold>(&mut *self.0.database.read().await?, head.id).await?;
        let scope = by.read_scope(system);
        holds.retain(|(_, hold)| scope.contains(hold.placed) || by.name() == Some(&hold.by));
        Ok(holds)
    }

    /// Returns the index of its record.
    pub async fn place_hold(
        &self,
        by: &Viewer,
        system: &str,
        extent: Extent,
        reason: &str,
        review: Timestamp,
    ) -> Result<u64, Error> {
        let head = self.system_for(by, system).await?;
        if !by.governs(system) && !by.responds_in(system) {
            return Err(needs(Role::Responder));
        }
        let (lineage, mut on_record) = (head.lineage(&mut *self.0.database.read().await?).await?, Vec::new());
        for log in lineage {
            on_record.push(extent.require_on_record(&self.reader(by, &log.name).await?).await);
        }
        on_record.into_iter().reduce(Result::or).transpose()?;
        let mut writing = Writing::begin(self, system).await?;
        let (reason, placed) = (stated(&writing.redactor, "a reason", reason)?, writing.log.recorded());
        let deed = format!(
            "placed a hold on {extent}, to be reviewed by {}. Reason: {reason}",
            future(review, placed)?.brief()
        );
        let index = writing.deed((Kind::Hold, "placed"), by, &deed, None)?;
        let hold = Hold { extent, reason, by: name_of(by), placed, review, released: None, id: Some(Hash(random()?)) };
        writing.save(index, &hold).await?;
        writing.protect_hold(&hold).await?;
        writing.commit().await.map(|()| index)
    }

    /// Keeps it until `next_review`, or with none releases it.
    pub async fn review_hold(
        &self,
        by: &Viewer,
        system: &str,
        index: u64,
        next_review: Option<Timestamp>,
    ) -> Result<(), Error> {
        self.governed(by, system).await?;
        let mut writing = Writing::begin(self, system).await?;
        let (mut hold, now) = (writing.case::<Hold>(index).await?, writing.log.recorded());
        let (change, deed) = match next_review {
            _ if hold.released.is_some() => return Err(Error::Conflict("that hold has been released".into())),
            Some(review) => {
                ("reviewed", format!("kept hold {index}, to be reviewed by {}", future(review, now)?.brief()))
            }
            None => ("released", format!("released hold {index}")),
        };
        (hold.review, hold.released) = (next_review.unwrap_or(hold.review), next_review.is_none().then_some(now));
        writing.deed((Kind::Hold, change), by, &deed, Some(index))?;
        writing.save(index, &hold).await?;
        if hold.released.is_some() {
            self.protect(&mut writing.transaction, Measure::Release(hold.id())).await?;
        }
        writing.commit().await
    }

    /// Each hold in force, with a condition on `records` that is true or false, and never NULL.
    pub(super) async fn holds_in_force(
        &self,
        connection: &mut AnyConnection,
        log: i64,
    ) -> Result<Vec<(u64, Sql)>, Error> {
        let (open, mut conditions) = (open_log_of(connection, log).await?, Vec::new());
        for (index, hold) in
            self.cases::<Hold>(connection, open).await?.into_iter().filter(|(_, hold)| hold.released.is_none())
        {
            let (filter, aliases) = (hold.extent.filter(), hold.extent.aliases(connection).await?);
            let mut named = occurred_in(filter.period).then(filter.conditions(&aliases));
            if let Some(id) = &filter.session {
                // Its id is masked from the moment that a name in it becomes known.
                let masked = format!("%{}", session_tag(id, &self.0.keys));
                let own = sql!(
                    " OR session LIKE ? OR own_session = ? OR own_session LIKE ?)",
                    masked.as_str(),
                    id.as_str(),
                    masked.as_str()
                );
                named = sql!("(").then(named).then(own);
            }
            // The other reports of an action, and its results, need not name its person or its session.
            let of_named = |start: &'static str| sql!(start, log).then(named.clone()).then(sql!(")"));
            let covers = named
                .clone()
                .then(of_named(
                    " OR COALESCE(joins, idx) IN (SELECT COALESCE(joins, idx) FROM records WHERE log = ? AND ",
                ))
                .then(of_named(
                    " OR kind IN ('tool_result', 'sighting') AND cause IN (SELECT idx FROM records WHERE log = ? AND ",
                ));
            conditions.push((index, sql!("(CASE WHEN ").then(covers).then(sql!(" THEN 1 ELSE 0 END = 1)"))));
        }
        Ok(conditions)
    }

    /// The condition that some hold covers a record.
    pub(super) async fn held(&self, connection: &mut AnyConnection, log: i64) -> Result<Sql, Error> {
        let each = self.holds_in_force(connection, log).await?.into_iter().map(|(_, covers)| covers);
        Ok(sql!("(").then(Sql::join(each, " OR ").unwrap_or(sql!("1 = 0"))).then(sql!(")")))
    }
}

fn future(review: Timestamp, now: Timestamp) -> Result<Timestamp, Error> {
    (now < review).then_some(review).ok_or_else(|| Error::Invalid("the review date must lie in the future".into()))
}
