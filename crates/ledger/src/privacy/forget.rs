//! The last step of erasing a person: Whosent's own tables, and the log of accounts.

use sqlx::{AnyConnection, Row};
use whosent_analysis::Record;
use whosent_evidence::{Kind, PartName, RemovalReason, Timestamp};

use super::{
    Finder, Grant, Hold,
    erasure::batches,
    removal::Removing,
    search::{Doomed, add},
    traces::Traces,
};
use crate::{
    ADMIN_LOG, Error, Head, Incident, Ledger, Upstream, Viewer,
    persons::affected,
    redact,
    store::{records::Stored, sql},
    system_of,
    writing::Writing,
};

const STAFF_HISTORY: &str =
    "the account, its aliases, and the records of what it did as a member of staff, which never expire";

const TELLING_KEY: &str =
    "the name of their ingest key, which is the source in the facts of its records until those expire";

impl Ledger {
    /// Returns what has to stay, in words.
    pub(super) async fn forget(&self, by: Option<&Viewer>, head: &Head, traces: &Traces) -> Result<Vec<String>, Error> {
        let finder = Finder::new(traces);
        let lineage = head.lineage(&mut *self.0.database.read().await?).await?;
        let mut has_telling_key = false;
        for log in &lineage {
            let mut writing = Writing::about(self, log).await?;
            writing.forget_in_cases(&finder).await?;
            has_telling_key |= forget_in_sources(&mut writing.transaction, log, traces, &finder, self.now()).await?;
            writing.commit().await?;
        }
        let mut writing = Writing::begin(self, &head.name).await?;
        self.forget_lookups(&mut writing.transaction, head, &traces.selection()).await?;
        affected::forget(&mut writing.transaction, &traces.pseudonyms).await?;
        writing.commit().await?;
        self.forget_names(head, traces).await?;
        let mut remains = Vec::from_iter(self.forget_in_installation(by, head, traces, &finder).await?);
        remains.extend(has_telling_key.then(|| TELLING_KEY.into()));
        for number in self.other_requests_of(|subject| finder.is_called(subject)).await? {
            remains.push(format!("data subject request {number}, which is kept to show that it was answered"));
        }
        for upstream in self.settings::<Upstream>().await?.into_iter().filter(|upstream| upstream.system == head.name) {
            if upstream.allowances.iter().any(|allowance| finder.is_in_name(&allowance.to_string())) {
                remains.push(format!("a rule on who may use the upstream {}", upstream.name));
            }
        }
        Ok(remains)
    }

    /// So that no server masks their names any longer, or keeps them in memory.
    pub(super) async fn forget_names(&self, head: &Head, traces: &Traces) -> Result<(), Error> {
        let mut writing = Writing::begin(self, &head.name).await?;
        for log in head.lineage(&mut writing.transaction).await? {
            redact::remember_anew(&mut writing.transaction, log.id, traces.subjects()).await?;
        }
        redact::renew(&mut writing.transaction, head.id).await?;
        writing.commit().await
    }

    /// Returns what has to stay instead.
    async fn forget_in_installation(
        &self,
        by: Option<&Viewer>,
        system: &Head,
        traces: &Traces,
        finder: &Finder<'_>,
    ) -> Result<Option<String>, Error> {
        self.forget_confirmations(&traces.identities).await?;
        let admin = Head::named(&mut *self.0.database.read().await?, ADMIN_LOG).await?;
        let lineage = admin.lineage(&mut *self.0.database.read().await?).await?;
        let (mut is_staff, mut doomed_in) = (false, Vec::new());
        for log in &lineage {
            let mut doomed = Doomed::new();
            let judge = |_: &Stored, record: &Record| {
                let is_theirs =
                    record.person.as_ref().is_some_and(|person| traces.identities.contains(&person.identity()));
                let sentence = record.summary.as_ref().map_or("", |summary| &summary.text);
                is_staff |= record.header.is(Kind::Role) && (is_theirs || finder.is_given_role_in(sentence));
                let names_them = finder.is_in_sentence(sentence) || (is_theirs && finder.is_in_name(sentence));
                let parts = [is_theirs.then_some(PartName::Person), names_them.then_some(PartName::Summary)];
                add(&mut doomed, parts.into_iter().flatten().collect(), record.header.index);
            };
            self.each_record(log, judge).await?;
            doomed_in.push((log, doomed));
        }
        if is_staff {
            return Ok(Some(STAFF_HISTORY.into()));
        }
        if let Some(elsewhere) = self.records_elsewhere(by, (&admin, system), traces).await? {
            return Ok(Some(format!("{elsewhere}, and so any account and aliases")));
        }
        let why = format!("for a request to erase in {}", system.name);
        for (log, doomed) in &doomed_in {
            let mut writing = Writing::about(self, log).await?;
            for (parts, batch) in batches(doomed) {
                let by = by.and_then(Viewer::person);
                writing
                    .remove(&Removing { reason: RemovalReason::Erasure, parts, by, ground: None, why: &why }, batch)
                    .await?;
            }
            writing.commit().await?;
        }
        let mut writing = Writing::begin(self, ADMIN_LOG).await?;
        for (start, end) in [
            ("DELETE FROM credentials WHERE account IN (SELECT id FROM accounts WHERE ", ")"),
            ("DELETE FROM accounts WHERE ", ""),
            ("DELETE FROM aliases WHERE ", ""),
        ] {
            sql!(start).then(traces.condition()).then(sql!(end)).run(&mut writing.transaction).await?;
        }
        writing.commit().await.map(|()| None)
    }

    /// In words. A system is named only to someone who governs it.
    async fn records_elsewhere(
        &self,
        by: Option<&Viewer>,
        (admin, system): (&Head, &Head),
        traces: &Traces,
    ) -> Result<Option<String>, Error> {
        let mut connection = self.0.database.read().await?;
        let mut places = Vec::new();
        for log in
            Head::all(&mut connection).await?.into_values().flatten().filter(|log| system_of(&log.name) != admin.name)
        {
            let sent = sql!("SELECT 1 FROM records WHERE log = ? AND ", log.id)
                .then(traces.condition())
                .then(sql!(" LIMIT 1"));
            let subjects = traces.identities.iter().map(|(subject, _)| subject.as_str()).collect();
            let affected = affected::find(&mut connection, &self.0.keys, &log, subjects).await?;
            let is_affected = affected.iter().any(|one| traces.identities.iter().any(|identity| one.is(identity)));
            if is_affected || sent.optional(&mut connection).await?.is_some() {
                places.push(match system_of(&log.name) {
                    name if name == system.name => "records since the request".into(),
                    name if by.is_some_and(|by| by.governs(name)) => format!("records in another system, {name}"),
                    _ => "records in another system".into(),
                });
            }
        }
        places.sort();
        places.dedup();
        Ok((!places.is_empty()).then(|| places.join("; ")))
    }
}

impl Writing {
    /// The records of these cases keep what staff typed, until someone confirms that it is about the person.
    async fn forget_in_cases(&mut self, finder: &Finder<'_>) -> Result<(), Error> {
        for (index, mut grant) in self.cases::<Grant>().await? {
            grant.request.extent.forget(&mut grant.person, finder);
            finder.forget_in(&mut grant.request.reason);
            finder.forget_in(&mut grant.request.ticket);
            self.save(index, &grant).await?;
        }
        for (index, mut hold) in self.cases::<Hold>().await?.into_iter().filter(|(_, hold)| hold.released.is_some()) {
            hold.extent.forget(&mut hold.person, finder);
            finder.forget_in(&mut hold.reason);
            self.save(index, &hold).await?;
        }
        for (index, mut incident) in self.cases::<Incident>().await? {
            let title = incident.title.clone();
            incident.forget(finder);
            if incident.title != title {
                self.drop_reports_citing(&[index]).await?;
            }
            self.save(index, &incident).await?;
        }
        Ok(())
    }
}

/// Returns whether a key of theirs has a word of their name, in a form for which no facts are erased.
async fn forget_in_sources(
    transaction: &mut AnyConnection,
    log: &Head,
    traces: &Traces,
    finder: &Finder<'_>,
    now: Timestamp,
) -> Result<bool, Error> {
    for row in sql!("SELECT source, what FROM unread WHERE log = ?", log.id).rows(transaction).await? {
        let (source, what): (&str, &str) = (row.try_get("source")?, row.try_get("what")?);
        if finder.is_in_name(source) || finder.is_in_name(what) {
            sql!("DELETE FROM unread WHERE log = ? AND source = ? AND what = ?", log.id, source, what)
                .run(transaction)
                .await?;
        }
    }
    // A key that an admin issued names a subject and no issuer.
    let by_subject =
        if traces.is_shared { sql!("") } else { sql!(" OR issuer IS NULL AND subject IN ").then(traces.subjects()) };
    let revoke =
        sql!("UPDATE sources SET key_hash = NULL, subject = NULL, orphaned = ? WHERE log = ? AND (", now, log.id);
    let mut is_telling = false;
    for row in revoke.then(traces.condition()).then(by_subject).then(sql!(") RETURNING name")).rows(transaction).await?
    {
        let source: &str = row.try_get("name")?;
        if finder.first_name_in(source).is_some() {
            sql!("DELETE FROM sources WHERE log = ? AND name = ?", log.id, source).run(transaction).await?;
        } else {
            is_telling |= traces.names.iter().any(|name| shares_a_word(name, source));
        }
    }
    Ok(is_telling)
}

/// An address's domain does not count.
fn shares_a_word(name: &str, source: &str) -> bool {
    let (name, source) = (name.split('@').next().unwrap_or_default().to_lowercase(), source.to_lowercase());
    name.split(|letter: char| !letter.is_alphabetic()).any(|word| word.chars().count() > 2 && source.contains(word))
}
