//! Goes on after a loss: each log that lost records is closed, and a successor takes its name.

use std::collections::BTreeMap;

use sqlx::{Any, AnyConnection, Transaction};
use whosent_analysis::{Absence, Record};
use whosent_evidence::{Declaration, Facts, Kind, PartName};

use crate::{
    ADMIN_LOG, CredentialKind, Error, Head, Hold, Ledger, Loss, PolicyVersion, QueuedErasure, Schedule, SubjectRequest,
    Viewer,
    admin::CREATED,
    entry::{Entry, OWN_SOURCE},
    ingest::summarise,
    mandate::Ground,
    store::{records::OPEN_PARTS, signed::Signed, sql},
    writing::{Case, Writing},
};

pub struct Recovery {
    pub losses: Vec<Loss>,
    /// The new logs.
    pub successors: Vec<Head>,
    /// How many records lost parts again.
    pub erased: u64,
    /// What else was done again, each as the end of a sentence about the operator.
    pub repeated: Vec<String>,
}

type Open = Transaction<'static, Any>;

impl Ledger {
    /// Puts every loss on record, and repeats the journal's protections and erasures. It can be run again, also after
    /// an interruption.
    pub async fn recover(&self, by: &Viewer) -> Result<Recovery, Error> {
        by.require_installation_admin()?;
        let lacks_protections = !self.missing_protections().await?.is_empty();
        let mut transaction = self.0.database.write().await?;
        Head::lock(&mut transaction, ADMIN_LOG).await?;
        let (losses, mut by_system) = (self.losses_in(&mut transaction).await?, BTreeMap::<&str, Vec<&Loss>>::new());
        let (mut written, mut successors) = (Vec::new(), Vec::new());
        for loss in &losses {
            by_system.entry(loss.system()).or_default().push(loss);
        }
        for (system, losses) in by_system {
            let (handed_on, head, is_new) = self.record_losses(transaction, system, &losses).await?;
            successors.extend(is_new.then(|| head.clone()));
            written.push(head);
            transaction = handed_on;
        }
        if lacks_protections || !losses.is_empty() {
            end_sessions(self, &mut transaction).await?;
        }
        if losses.iter().any(|loss| loss.system() == ADMIN_LOG) {
            // The provider may have taken these away since. The next sign-in gives those that it has not.
            sql!("DELETE FROM roles WHERE mapped = 1").run(&mut transaction).await?;
        }
        let mut writing = Writing::within(self, transaction, ADMIN_LOG).await?;
        for Head { name, key, .. } in &successors {
            writing.deed(
                (Kind::System, CREATED),
                by,
                &format!("started a successor log for {name}, with the key {key}"),
                None,
            )?;
        }
        writing.commit().await?;
        written.iter().try_for_each(|head| self.0.journal.keep_checkpoint(head))?;
        // Holds and policies come first, since they decide which queued erasures must wait.
        let repeated = self.repeat_protections(by).await?;
        Ok(Recovery { erased: self.repeat_erasures().await?, losses, successors, repeated })
    }

    /// Also returns whether the log that now has them on record is a new one.
    async fn record_losses(
        &self,
        mut transaction: Open,
        system: &str,
        losses: &[&Loss],
    ) -> Result<(Open, Head, bool), Error> {
        let open = match Head::lock(&mut transaction, system).await {
            Err(Error::NotFound(_)) => None,
            head => Some(head?),
        };
        let is_behind = |head: &Head| losses.iter().any(|loss| loss.origin == head.checkpoint.origin);
        let is_new = open.as_ref().is_none_or(is_behind);
        match &open {
            None => self.add_empty_log(&mut transaction, (system, system), 0).await.map(drop)?,
            Some(old) if is_new => self.replace(&mut transaction, old).await?,
            Some(_) => {}
        }
        let mut writing = Writing::within(self, transaction, system).await?;
        for &loss in losses {
            let stated = Some(serde_json::to_value(loss).map_err(Error::internal)?);
            let facts = Facts {
                source: Some(OWN_SOURCE.into()),
                change: Some("loss".into()),
                loss: stated,
                ..Facts::default()
            };
            let mut entry = Entry::new(Kind::Succession, facts, None, &self.0.keys)?;
            entry.add(PartName::Summary, Some(summarise(&loss.to_string())), &self.0.keys)?;
            let index = writing.push(entry);
            writing.save(index, loss).await?;
        }
        if let Some(old) = open.filter(|_| is_new) {
            writing.take_over(&old).await?;
        }
        let (transaction, head) = writing.append().await?;
        Ok((transaction, head, is_new))
    }

    /// Closes a log, and gives its name, ingest keys and roles to an empty one.
    async fn replace(&self, transaction: &mut AnyConnection, old: &Head) -> Result<(), Error> {
        let title = format!("{} (closed log {})", old.title, old.predecessors + 1);
        sql!("UPDATE logs SET name = ?, title = ? WHERE id = ?", old.closed_name(), title, old.id)
            .run(transaction)
            .await?;
        self.add_empty_log(transaction, (&old.name, &old.title), old.predecessors + 1).await?;
        let new = Head::named(transaction, &old.name).await?.id;
        let mut changes = vec![
            sql!("UPDATE logs SET successor = ? WHERE id = ? OR successor = ?", new, old.id, old.id),
            sql!("UPDATE sources SET log = ? WHERE log = ?", new, old.id),
            sql!("UPDATE roles SET log = ? WHERE log = ?", new, old.id),
            // A revocation may be among what was lost, and no proof can reach from one log into another.
            sql!("UPDATE directives SET revoked = ? WHERE log = ? AND revoked IS NULL", self.now(), old.id),
            sql!("DELETE FROM notices WHERE log = ?", old.id),
        ];
        if old.name == ADMIN_LOG {
            // A group goes by the index of the record that linked it, and indexes now start again.
            changes.push(sql!("UPDATE aliases SET person = person - ?", old.checkpoint.size));
        }
        for change in changes {
            change.run(transaction).await?;
        }
        Ok(())
    }
}

/// No record tells of a sign-out or of the use of a refresh token, so after a restore none of either may count.
pub(crate) async fn end_sessions(ledger: &Ledger, transaction: &mut AnyConnection) -> Result<(), Error> {
    sql!("DELETE FROM credentials WHERE kind = ?", CredentialKind::Session.as_str()).run(transaction).await?;
    // A provider would refuse a refresh token that was spent since, and its person would be taken to have left.
    sql!("DELETE FROM confirmations").run(transaction).await?;
    sql!("DELETE FROM tickets").run(transaction).await?;
    // Which of the agents' tokens had ended went with the tickets.
    ledger.end(transaction, &Ground::Database).await
}

impl Writing {
    /// Repeats what is in force at the end of the predecessor.
    async fn take_over(&mut self, old: &Head) -> Result<(), Error> {
        let (ledger, now) = (self.ledger.clone(), self.log.recorded());
        for (index, declared) in ledger.cases::<Declaration>(&mut self.transaction, old.id).await?.into_iter().take(1) {
            self.carry(old, index, &declared).await?;
        }
        for (index, version) in ledger.cases::<PolicyVersion>(&mut self.transaction, old.id).await?.into_iter().take(1)
        {
            self.carry(old, index, &version).await?;
        }
        for (index, schedule) in ledger.cases::<Schedule>(&mut self.transaction, old.id).await?.into_iter().take(1) {
            self.carry(old, index, &schedule).await?;
        }
        for (index, mut hold) in ledger.cases::<Hold>(&mut self.transaction, old.id).await?.into_iter().rev() {
            if hold.released.is_none() {
                self.carry(old, index, &hold).await?;
                hold.released = Some(now);
                ledger.save_case(&mut self.transaction, (old.id, index), &hold).await?;
            }
        }
        for (index, request) in ledger.cases::<SubjectRequest>(&mut self.transaction, old.id).await?.into_iter().rev() {
            self.carry(old, index, &request).await?;
            sql!("DELETE FROM cases WHERE log = ? AND idx = ?", old.id, index).run(&mut self.transaction).await?;
        }
        for (index, queued) in ledger.cases::<QueuedErasure>(&mut self.transaction, old.id).await?.into_iter().rev() {
            self.carry(old, index, &queued).await?;
            sql!("DELETE FROM cases WHERE log = ? AND idx = ?", old.id, index).run(&mut self.transaction).await?;
        }
        Ok(())
    }

    /// Writes the record that began a case again, and keeps the case under the copy.
    async fn carry<T: Case>(&mut self, old: &Head, index: u64, case: &T) -> Result<(), Error> {
        let keys = &self.ledger.0.keys;
        let stored = Signed::select(&mut self.transaction, old.id, sql!("AND idx = ?", index)).await?.pop();
        let stored = stored.filter(|stored| stored.is_signed_with(keys));
        let record = stored.and_then(|stored| Record::read(&stored.line(&OPEN_PARTS), |_| Absence::Unexplained).ok());
        let is_it = |record: &Record| record.header.index == index && record.header.log == old.checkpoint.origin;
        let Some(Record { facts: Some(facts), person, summary, .. }) = record.filter(is_it) else {
            return Err(Error::Damaged(format!("record {index} of {} cannot be carried over", old.name)));
        };
        let facts = Facts { resource: Some(old.checkpoint.origin.clone()), refs: Vec::new(), ..facts };
        let mut entry = Entry::new(T::KIND, facts, person, keys)?;
        entry.add(PartName::Summary, summary, keys)?;
        let copy = self.push(entry);
        self.save(copy, case).await
    }
}
