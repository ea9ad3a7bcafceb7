//! Legal holds and restrictions. One outranks retention and erasure until it is released; its review date only flags it.

use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use whosent_evidence::{Hash, Kind, Timestamp};

use super::{Extent, name_of, needs, stated};
use crate::{
    Error, Head, KnownPerson, Ledger, PersonQuery, RequestKind, Role, Viewer,
    admin::aliases_of,
    ingest::session_tag,
    is_admin_log,
    keys::random,
    persons::Selection,
    protection::Measure,
    read::occurred_in,
    redact,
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
    /// Whom it covers, if it is on a person. It grows when an alias is linked, and never shrinks.
    #[serde(default)]
    pub(super) person: Option<Selection>,
    /// Whether it also blocks the use of the records, as Article 18 of the GDPR has it.
    #[serde(default)]
    pub is_restriction: bool,
}

impl Case for Hold {
    const KIND: Kind = Kind::Hold;
}

impl Hold {
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.released.is_none() && self.review <= now
    }

    pub(super) fn noun(&self) -> &'static str {
        if self.is_restriction { "restriction" } else { "hold" }
    }

    pub(super) fn deed(&self) -> String {
        let Self { extent, review, reason, .. } = self;
        format!("placed a {} on {extent}, to be reviewed by {}. Reason: {reason}", self.noun(), review.brief())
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
        let (extent, person) = self.on_record_in_any_log(by, &head, &extent).await?;
        self.add_hold(by, system, (extent, person.as_ref().map(held_selection)), (reason, review), false).await
    }

    /// Keeps the person's records, and withholds all of them but the masked facts until it is released like a hold.
    pub async fn restrict(
        &self,
        by: &Viewer,
        system: &str,
        person: PersonQuery,
        reason: &str,
        review: Timestamp,
    ) -> Result<u64, Error> {
        let head = self.governed(by, system).await?;
        let (extent, person) = self.on_record_in_any_log(by, &head, &Extent::Person(person)).await?;
        let selection = person.as_ref().map(KnownPerson::selection).unwrap_or_default();
        if selection.overlaps(&self.own_selection(by, &head).await?) {
            return Err(Error::Forbidden("nobody restricts their own records; ask a colleague".into()));
        }
        let index = self.add_hold(by, system, (extent, Some(selection.clone())), (reason, review), true).await?;
        let request = self.open_request_of(RequestKind::Restriction, &head, &selection).await?;
        let outcome = format!(
            "The use of your records in {} is restricted. They are kept, and their content is shown to nobody.",
            head.title
        );
        self.add_outcome(by, request, outcome).await.map(|()| index)
    }

    async fn on_record_in_any_log(
        &self,
        by: &Viewer,
        head: &Head,
        extent: &Extent,
    ) -> Result<(Extent, Option<KnownPerson>), Error> {
        let lineage = head.lineage(&mut *self.0.database.read().await?).await?;
        let mut found = Err(Error::no_system(&head.name));
        for log in lineage {
            found = found.or(extent.on_record(&self.counting_reader(by, &log.name).await?).await);
        }
        found
    }

    async fn add_hold(
        &self,
        by: &Viewer,
        system: &str,
        (extent, person): (Extent, Option<Selection>),
        (reason, review): (&str, Timestamp),
        is_restriction: bool,
    ) -> Result<u64, Error> {
        let mut writing = Writing::begin(self, system).await?;
        let placed = writing.log.recorded();
        let hold = Hold {
            extent,
            reason: stated(&writing.redactor, "a reason", reason)?,
            by: name_of(by),
            placed,
            review: future(review, placed)?,
            released: None,
            id: Some(Hash(random()?)),
            person,
            is_restriction,
        };
        let index = writing.deed((Kind::Hold, "placed"), by, &hold.deed(), None)?;
        writing.save_hold(index, &hold).await?;
        writing.protect_hold(&hold).await?;
        writing.commit().await.map(|()| index)
    }

    /// Has each hold on a person cover all that is now linked to them, on record.
    pub(crate) async fn extend_holds_to_aliases(&self, by: &Viewer) -> Result<(), Error> {
        let heads = Head::open_ones(&mut *self.0.database.read().await?).await?;
        for head in heads.into_values().flatten().filter(|head| !is_admin_log(&head.name)) {
            let holds = self.cases::<Hold>(&mut *self.0.database.read().await?, head.id).await?;
            for (index, hold) in holds.into_iter().filter(|(_, hold)| hold.released.is_none()) {
                let Some(mut person) = person_of(&mut *self.0.database.read().await?, &hold).await? else { continue };
                person.add(self.person_with(&head, person.identities.clone()).await?.selection());
                if hold.person.as_ref() != Some(&person) {
                    self.extend_hold(by, &head, index, person).await?;
                }
            }
        }
        Ok(())
    }

    pub(super) async fn extend_hold(&self, by: &Viewer, head: &Head, index: u64, more: Selection) -> Result<(), Error> {
        let mut writing = Writing::begin(self, &head.name).await?;
        let mut hold = writing.case::<Hold>(index).await?;
        let person = hold.person.get_or_insert_with(|| more.clone());
        person.add(more);
        let count = person.identities.len();
        let deed =
            format!("extended {} {index} to the aliases of its person, who now has {count} identities", hold.noun());
        writing.deed((Kind::Hold, "extended"), by, &deed, Some(index))?;
        writing.save_hold(index, &hold).await?;
        writing.protect_hold(&hold).await?;
        writing.commit().await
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
            Some(review) => (
                "reviewed",
                format!("kept {} {index}, to be reviewed by {}", hold.noun(), future(review, now)?.brief()),
            ),
            None => ("released", format!("released {} {index}", hold.noun())),
        };
        (hold.review, hold.released) = (next_review.unwrap_or(hold.review), next_review.is_none().then_some(now));
        writing.deed((Kind::Hold, change), by, &deed, Some(index))?;
        writing.save_hold(index, &hold).await?;
        if hold.released.is_some() {
            self.protect(&mut writing.transaction, Measure::Release(hold.id())).await?;
        }
        writing.commit().await
    }

    /// Each hold in force, with its condition on `records`.
    pub(super) async fn holds_in_force(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
    ) -> Result<Vec<(u64, Sql)>, Error> {
        let open = open_log_of(connection, head.id).await?;
        let mut conditions = Vec::new();
        for (index, hold) in self.cases::<Hold>(connection, open).await? {
            if hold.released.is_none() {
                conditions.push((index, self.reach_of_hold(connection, head, &hold).await?));
            }
        }
        Ok(conditions)
    }

    /// Whom it covers today. It is nobody unless the hold is on a person.
    pub(crate) async fn person_held(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
        hold: &Hold,
    ) -> Result<Selection, Error> {
        let person = person_of(connection, hold).await?.unwrap_or_default();
        self.brought_up_to_date(connection, head, person).await
    }

    /// A condition on that log's `records` that is true or false, and never NULL.
    async fn reach_of_hold(&self, connection: &mut AnyConnection, head: &Head, hold: &Hold) -> Result<Sql, Error> {
        let named = match &hold.extent {
            Extent::Person(_) => self.person_held(connection, head, hold).await?.condition(head.id),
            Extent::Period(period) => occurred_in(*period),
            Extent::Session(id) => {
                // Its id is masked from the moment that a name in it becomes known.
                let masked = format!("%{}", session_tag(id, &self.0.keys));
                let (id, masked) = (id.as_str(), masked.as_str());
                sql!("(session = ? OR session LIKE ? OR own_session = ? OR own_session LIKE ?)", id, masked, id, masked)
            }
        };
        // The other reports of an action, and its results, need not name its person or its session.
        let of_named = |start: &'static str| sql!(start, head.id).then(named.clone()).then(sql!(")"));
        let covers = named
            .clone()
            .then(of_named(" OR COALESCE(joins, idx) IN (SELECT COALESCE(joins, idx) FROM records WHERE log = ? AND "))
            .then(of_named(
                " OR kind IN ('tool_result', 'sighting') AND cause IN (SELECT idx FROM records WHERE log = ? AND ",
            ));
        Ok(sql!("(CASE WHEN ").then(covers).then(sql!(" THEN 1 ELSE 0 END = 1)")))
    }

    /// The condition that some hold covers a record.
    pub(super) async fn held(&self, connection: &mut AnyConnection, head: &Head) -> Result<Sql, Error> {
        let each = self.holds_in_force(connection, head).await?.into_iter().map(|(_, covers)| covers);
        Ok(sql!("(").then(Sql::join(each, " OR ").unwrap_or(sql!("1 = 0"))).then(sql!(")")))
    }
}

impl Writing {
    pub(super) async fn save_hold(&mut self, index: u64, hold: &Hold) -> Result<(), Error> {
        if hold.is_restriction {
            redact::renew(&mut self.transaction, self.log.head().id).await?;
        }
        self.save(index, hold).await
    }
}

/// Unless another person has the subject, a hold also keeps it at any issuer that is yet to come.
pub(super) fn held_selection(person: &KnownPerson) -> Selection {
    let label = person.label();
    let is_subject = person.identities.iter().any(|(subject, _)| *subject == label.subject);
    Selection { subject: (is_subject && !person.is_ambiguous).then_some(label.subject), ..person.selection() }
}

async fn person_of(connection: &mut AnyConnection, hold: &Hold) -> Result<Option<Selection>, Error> {
    let (Extent::Person(query), None) = (&hold.extent, &hold.person) else { return Ok(hold.person.clone()) };
    // The first release stored a subject alone.
    let identities = aliases_of(connection, &query.subject).await?.into_iter().flatten().collect();
    Ok(Some(Selection { subject: Some(query.subject.clone()), identities, ..Selection::default() }))
}

fn future(review: Timestamp, now: Timestamp) -> Result<Timestamp, Error> {
    (now < review).then_some(review).ok_or_else(|| Error::Invalid("the review date must lie in the future".into()))
}
