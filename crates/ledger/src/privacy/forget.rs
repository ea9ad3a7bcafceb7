//! Finds everything that names a person: their records, others' that mention them, and Whosent's own tables.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::Row;
use whosent_evidence::{Absence, Facts, Kind, PartName, Person, Record, RemovalReason, figures::Identity};

use super::{
    Erased, Grant, Hold,
    erasure::{Doomed, batches},
    extent::forget_in,
    removal::{Removing, about_agents},
};
use crate::{
    ADMIN_LOG, Error, Head, Incident, Ledger, Viewer,
    filter::is_any_of,
    journal::Pointer,
    redact::Names,
    store::{
        Sql,
        logs::lineage_of,
        records::{Fetch, OPEN_PARTS, Stored, index_of},
        sql,
    },
    writing::Writing,
};

const RECORDS_PER_QUERY: u64 = 256;
const STAFF_HISTORY: &str =
    "their account, its aliases, and the records of what they did as a member of staff, which never expire";

/// By what a person can be found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Traces {
    pub identities: Vec<Identity>,
    names: BTreeSet<String>,
    /// Of each identity in each log. By these the journal says who was erased, without naming them.
    pub first_records: Vec<Pointer>,
    /// By log, the reports of their actions that name nobody. Once their own are erased, nothing else finds these.
    #[serde(default)]
    nameless: Vec<(i64, BTreeSet<u64>)>,
}

/// How one record names them.
struct Finding {
    kind: Option<Kind>,
    is_theirs: bool,
    /// The parts whose text mentions them.
    mentions: Vec<PartName>,
    stored: Vec<PartName>,
}

impl Traces {
    pub fn finder(&self) -> Result<Names, Error> {
        Names::new(self.names.clone())
    }

    fn has_nameless(&self, head: &Head, index: u64) -> bool {
        self.nameless.iter().any(|(log, indexes)| *log == head.id && indexes.contains(&index))
    }

    fn condition(&self) -> Sql {
        sql!("(").then(is_any_of(&self.identities).unwrap_or(sql!("1 = 0"))).then(sql!(")"))
    }

    fn subjects(&self) -> Sql {
        Sql::list(self.identities.iter().map(|(subject, _)| subject.as_str()))
    }
}

impl Ledger {
    pub(super) async fn traces_of(&self, head: &Head, identities: BTreeSet<Identity>) -> Result<Traces, Error> {
        let names = identities.iter().map(|(subject, _)| subject.clone()).collect();
        let mut traces = Traces {
            identities: identities.into_iter().collect(),
            names,
            first_records: Vec::new(),
            nameless: Vec::new(),
        };
        let mut connection = self.0.database.read().await?;
        for log in head.lineage(&mut connection).await? {
            let select =
                sql!("SELECT MIN(idx) AS first FROM records WHERE log = ? AND ", log.id).then(traces.condition());
            let rows = select
                .then(about_agents())
                .then(sql!(" GROUP BY subject, issuer ORDER BY 1"))
                .rows(&mut connection)
                .await?;
            let indexes: Vec<u64> = rows.iter().map(|row| index_of(row, "first")).collect::<Result<_, _>>()?;
            traces.first_records.push(Pointer::to(&log, &indexes));
            let select = sql!(
                "SELECT idx FROM records WHERE log = ? AND person IS NULL
                 AND COALESCE(summary, digest, detail, transport) IS NOT NULL
                 AND COALESCE(joins, idx) IN (SELECT COALESCE(joins, idx) FROM records WHERE log = ? AND ",
                log.id,
                log.id
            );
            let rows = select.then(traces.condition()).then(sql!(")")).rows(&mut connection).await?;
            traces.nameless.push((log.id, rows.iter().map(|row| index_of(row, "idx")).collect::<Result<_, _>>()?));
        }
        for row in sql!("SELECT name FROM names WHERE log IN ")
            .then(lineage_of(head.id))
            .then(sql!(" AND subject IN "))
            .then(traces.subjects())
            .rows(&mut connection)
            .await?
        {
            traces.names.insert(row.try_get("name")?);
        }
        for row in
            sql!("SELECT name, full_name FROM accounts WHERE ").then(traces.condition()).rows(&mut connection).await?
        {
            let address = row.try_get::<&str, _>("name")?.rsplit_once(" (").map(|(address, _)| address.to_owned());
            traces.names.extend(address.into_iter().chain(row.try_get::<Option<String>, _>("full_name")?));
        }
        Ok(traces)
    }

    /// Those given before the request, even where their records must stay for now.
    pub(super) async fn end_directives(
        &self,
        by: &Viewer,
        head: &Head,
        traces: &Traces,
        request: u64,
    ) -> Result<(), Error> {
        self.revoke_where(by, traces.condition().then(sql!(" AND log = ? AND idx < ?", head.id, request))).await
    }

    /// Their own records keep only their facts, so that totals hold. Any other loses the parts that mention them.
    pub(super) async fn agents_records_with(&self, head: &Head, traces: &Traces, before: u64) -> Result<Doomed, Error> {
        let doomed = |found: Finding| match (found.kind.is_some_and(Kind::is_about_agents), found.is_theirs) {
            (false, _) => Vec::new(),
            (true, false) => found.mentions,
            (true, true) => found
                .stored
                .into_iter()
                .filter(|part| *part != PartName::Facts || found.mentions.contains(part))
                .collect(),
        };
        self.scan(head, traces, before, doomed).await
    }

    /// Whosent's own records, such as those of exports and holds, lose the parts that mention them.
    pub(super) async fn staff_records_with(&self, head: &Head, traces: &Traces) -> Result<Doomed, Error> {
        let doomed =
            |found: Finding| if found.kind.is_some_and(Kind::is_about_agents) { Vec::new() } else { found.mentions };
        self.scan(head, traces, head.checkpoint.size, doomed).await
    }

    /// The last step, once no agent's record of the system names them.
    pub(super) async fn forget(
        &self,
        by: Option<&Viewer>,
        head: &Head,
        traces: &Traces,
        erased: &mut Erased,
    ) -> Result<(), Error> {
        // Staff may have named them while the erasure was queued, so each log is read to its present end.
        let lineage = head.lineage(&mut *self.0.database.read().await?).await?;
        for log in &lineage {
            self.remove_unless_kept(by, log, self.staff_records_with(log, traces).await?, erased).await?;
            self.forget_in_tables(log, traces).await?;
        }
        erased.remains = self.forget_in_installation(by, head, traces).await?.into_iter().map(Into::into).collect();
        Ok(())
    }

    async fn forget_in_tables(&self, head: &Head, traces: &Traces) -> Result<(), Error> {
        let (mut writing, names) = (Writing::about(self, head).await?, traces.finder()?);
        for (index, mut grant) in writing.cases::<Grant>().await? {
            grant.request.extent.forget(&names);
            [&mut grant.request.reason, &mut grant.request.ticket].into_iter().for_each(|text| forget_in(text, &names));
            writing.save(index, &grant).await?;
        }
        for (index, mut hold) in writing.cases::<Hold>().await?.into_iter().filter(|(_, hold)| hold.released.is_some())
        {
            hold.extent.forget(&names);
            forget_in(&mut hold.reason, &names);
            writing.save(index, &hold).await?;
        }
        for (index, mut incident) in writing.cases::<Incident>().await? {
            incident.forget(&names);
            writing.save(index, &incident).await?;
        }
        for row in sql!("SELECT source, what FROM unread WHERE log = ?", head.id).rows(&mut writing.transaction).await?
        {
            let (source, what): (&str, &str) = (row.try_get("source")?, row.try_get("what")?);
            if names.is_in(source) || names.is_in(what) {
                let delete =
                    sql!("DELETE FROM unread WHERE log = ? AND source = ? AND what = ?", head.id, source, what);
                delete.run(&mut writing.transaction).await?;
            }
        }
        let keys = sql!("UPDATE sources SET key_hash = NULL, subject = NULL WHERE log = ? AND subject IN ", head.id);
        for row in keys.then(traces.subjects()).then(sql!(" RETURNING name")).rows(&mut writing.transaction).await? {
            let source: &str = row.try_get("name")?;
            if names.is_in(source) {
                sql!("DELETE FROM sources WHERE log = ? AND name = ?", head.id, source)
                    .run(&mut writing.transaction)
                    .await?;
            }
        }
        writing.commit().await
    }

    /// Returns what has to stay instead.
    async fn forget_in_installation(
        &self,
        by: Option<&Viewer>,
        system: &Head,
        traces: &Traces,
    ) -> Result<Option<&'static str>, Error> {
        self.forget_confirmations(&traces.identities).await?;
        let admin = Head::named(&mut *self.0.database.read().await?, ADMIN_LOG).await?;
        let lineage = admin.lineage(&mut *self.0.database.read().await?).await?;
        let (mut is_staff, mut doomed_in) = (false, Vec::new());
        for log in &lineage {
            let doomed = |found: Finding| {
                is_staff |= found.kind == Some(Kind::Role) && (found.is_theirs || !found.mentions.is_empty());
                found.mentions.into_iter().chain(found.is_theirs.then_some(PartName::Person)).collect()
            };
            doomed_in.push((log, self.scan(log, traces, log.checkpoint.size, doomed).await?));
        }
        let elsewhere = sql!("SELECT idx FROM records WHERE log IN (SELECT id FROM logs WHERE id NOT IN ")
            .then(lineage_of(admin.id))
            .then(sql!(") AND "))
            .then(traces.condition());
        if is_staff {
            return Ok(Some(STAFF_HISTORY));
        } else if elsewhere.then(sql!(" LIMIT 1")).optional(&mut *self.0.database.read().await?).await?.is_some() {
            return Ok(Some("records in another system or since the request, and so their account and aliases"));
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

    /// Reads every record before `end`, encrypted parts too. `doomed` says which parts of one are to go.
    async fn scan(
        &self,
        head: &Head,
        traces: &Traces,
        end: u64,
        mut doomed: impl FnMut(Finding) -> Vec<PartName>,
    ) -> Result<Doomed, Error> {
        let (names, mut all) = (traces.finder()?, Doomed::new());
        for from in (0..end).step_by(RECORDS_PER_QUERY as usize) {
            let rest = sql!("AND idx >= ? AND idx < ? ORDER BY idx", from, end.min(from + RECORDS_PER_QUERY));
            let rows = Stored::select(&mut *self.0.database.read().await?, head.id, Fetch::AllParts, rest).await?;
            for (index, found) in
                rows.iter().filter_map(|stored| Some((stored.index, self.finding(stored, traces, &names)?)))
            {
                let parts = doomed(Finding { is_theirs: found.is_theirs || traces.has_nameless(head, index), ..found });
                if !parts.is_empty() {
                    all.entry(parts).or_default().push(index);
                }
            }
        }
        Ok(all)
    }

    fn finding(&self, stored: &Stored, traces: &Traces, names: &Names) -> Option<Finding> {
        let record = Record::read(&stored.line(&OPEN_PARTS), |_| Absence::Unexplained).ok()?;
        let kind = record.header.known_kind();
        let in_encrypted = |part: PartName| {
            let content = stored
                .decrypt(part, &record.header, &self.0.keys)
                .and_then(|part| serde_json::from_str(&part.data).ok());
            content.is_some_and(|content| value_mentions(&content, names))
        };
        // The facts of Whosent's own records hold no text of a source's, and proofs rest on them.
        let is_sourced = kind.is_some_and(Kind::is_sourced);
        let mentions = [
            (PartName::Facts, is_sourced && record.facts.as_ref().is_some_and(|facts| facts_mention(facts, names))),
            (PartName::Summary, record.summary.as_ref().is_some_and(|summary| names.is_in(&summary.text))),
            (PartName::Detail, in_encrypted(PartName::Detail)),
            (PartName::Transport, in_encrypted(PartName::Transport)),
        ];
        Some(Finding {
            kind,
            is_theirs: record
                .person
                .as_ref()
                .map(Person::identity)
                .is_some_and(|identity| traces.identities.contains(&identity)),
            mentions: mentions.into_iter().filter_map(|(part, is_there)| is_there.then_some(part)).collect(),
            stored: stored.parts.keys().copied().collect(),
        })
    }
}

fn facts_mention(facts: &Facts, names: &Names) -> bool {
    let Facts { id, call_id, session, recipient, tool, resource, model, source, source_kind, agents, .. } = facts;
    [id, call_id, session, recipient, tool, resource, model, source, source_kind]
        .into_iter()
        .flatten()
        .chain(agents)
        .any(|text| names.is_in(text))
}

fn value_mentions(value: &Value, names: &Names) -> bool {
    match value {
        Value::String(text) => names.is_in(text),
        Value::Number(number) => names.is_in(&number.to_string()),
        Value::Array(items) => items.iter().any(|item| value_mentions(item, names)),
        Value::Object(members) => {
            members.iter().any(|(name, member)| names.is_in(name) || value_mentions(member, names))
        }
        Value::Null | Value::Bool(_) => false,
    }
}
