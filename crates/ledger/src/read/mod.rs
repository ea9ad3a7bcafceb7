//! The one way out. A [`Reader`] is a viewer's access to one log, and only it makes a [`Readable`].

mod ahead;
mod arrivals;
mod bundle;
mod contents;
mod counter;
mod export;
mod inbox;
mod integrity;
mod list;
mod overview;
mod own;
mod persons;
mod reconcile;
mod reporting;
mod sample;
mod series;
mod sessions;
mod surroundings;
mod texts;
mod trail;
mod withheld;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::Arc,
};

pub use arrivals::Arrivals;
pub use bundle::{BundleOptions, Headers};
pub use export::{Export, ExportFormat, Extras, Recipient};
pub use inbox::Delivery;
pub use integrity::{AnchorHealth, Integrity};
pub use list::{Page, Suggestions};
pub use overview::Overview;
pub use own::OwnActions;
pub use reconcile::{Claim, DayDifference, Reconciled};
pub use reporting::{Basis, IssuedReport, Reporting};
pub use sample::Sample;
pub use series::{Bucket, Step};
pub use sessions::ListedSession;
pub(crate) use surroundings::is_built_in;
pub use texts::TextOf;
pub(crate) use texts::persons_of;
pub use trail::Trail;
use whosent_analysis::{Absence, PartState, Record, figures::Identity, fold::fold_all};
use whosent_evidence::{Hash, Header, Kind, PartName, Period, bundle::RecordLine, merkle::leaf_hash};
use whosent_tokens::proof::Proof;
use withheld::Withheld;

use crate::{
    Error, Filter, Head, Ledger, Viewer,
    access::Scope,
    filter::is_any_of,
    store::{
        Sql, groups,
        records::{Stored, index_of},
        signed::Signed,
        sql,
    },
};

/// One log as it stood at one checkpoint, limited to what one viewer may read. Records added later are not seen.
#[derive(Clone)]
pub struct Reader {
    ledger: Ledger,
    viewer: Viewer,
    head: Head,
    scope: Scope,
    /// Whose records alone match, for a viewer who reads without a role.
    only: Option<Vec<Identity>>,
    withheld: Withheld,
    /// Whether its checkpoint is an old one, after which parts may well have been removed.
    is_historic: bool,
    /// The persons that filters have named. Each is on record.
    looked_up: Arc<persons::LookedUp>,
}

/// A record with no more than the viewer may read.
#[derive(Clone, Debug)]
pub struct Readable {
    record: Record,
    line: RecordLine,
    removals: BTreeSet<u64>,
}

/// Why a record is being shown.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Asked,
    /// A record in scope refers to it.
    ReliedOn,
    /// It bears on a report of the period: a declaration, a policy, or what came of a record in scope.
    Background,
}

impl Ledger {
    pub async fn reader(&self, viewer: &Viewer, log: &str) -> Result<Reader, Error> {
        let reader = self.counting_reader(viewer, log).await?;
        Ok(Reader { withheld: Withheld::load(self, viewer, &reader.head).await?, ..reader })
    }

    /// One for each log that the viewer may read, by name. They count and list, and withhold all that is personal.
    pub async fn readers(&self, viewer: &Viewer) -> Result<Vec<Reader>, Error> {
        let mut heads = Head::all(&mut *self.0.database.read().await?).await?;
        heads.retain(|name, _| !viewer.read_scope(name).periods().is_empty());
        heads.into_values().filter_map(|head| head.map(|head| self.reader_of(viewer, head)).transpose()).collect()
    }

    /// Like one of [`Self::readers`].
    pub(crate) async fn counting_reader(&self, viewer: &Viewer, log: &str) -> Result<Reader, Error> {
        viewer.require_role_in(log)?;
        let head = Head::named(&mut *self.0.database.read().await?, log).await?;
        self.reader_of(viewer, head)
            .ok_or_else(|| Error::Forbidden("the admin and member roles read no records of a system".into()))
    }

    /// For a report that Whosent prepares by a schedule, and shows to nobody.
    pub(crate) async fn scheduled_reader(&self, head: Head) -> Result<Reader, Error> {
        let viewer = Viewer::automatic();
        let withheld = Withheld::load(self, &viewer, &head).await?;
        Ok(Reader { withheld, ..self.reader_within(&viewer, head, Scope::always()) })
    }

    fn reader_of(&self, viewer: &Viewer, head: Head) -> Option<Reader> {
        let scope = viewer.read_scope(&head.name);
        (!scope.periods().is_empty()).then(|| self.reader_within(viewer, head, scope))
    }

    fn reader_within(&self, viewer: &Viewer, head: Head, scope: Scope) -> Reader {
        Reader {
            ledger: self.clone(),
            viewer: viewer.clone(),
            head,
            scope,
            only: None,
            withheld: Withheld::everything(),
            is_historic: false,
            looked_up: Arc::default(),
        }
    }
}

impl Reader {
    pub fn head(&self) -> &Head {
        &self.head
    }

    pub(crate) fn viewer(&self) -> &Viewer {
        &self.viewer
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The periods of records that the viewer's roles cover.
    pub fn periods(&self) -> &[Period] {
        self.scope.periods()
    }

    /// The periods of records that the viewer may take away.
    pub fn export_periods(&self) -> Vec<Period> {
        self.viewer.export_scope(&self.head.name).periods().into()
    }

    /// The same, at the log's newest checkpoint.
    pub(crate) async fn refreshed(&self) -> Result<Self, Error> {
        Ok(Self {
            head: Head::named(&mut *self.ledger.0.database.read().await?, &self.head.name).await?,
            ..self.clone()
        })
    }

    /// `scope` is that of some of the viewer's roles.
    pub(crate) fn narrowed_to(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub fn may_export(&self) -> bool {
        !self.export_periods().is_empty()
    }

    /// A record outside the viewer's periods comes as its header alone.
    pub async fn record(&self, index: u64) -> Result<Readable, Error> {
        self.listed(&[self.stored(index).await?]).await?.pop().ok_or_else(|| Stored::missing(index))
    }

    pub fn covers(&self, record: &Record) -> bool {
        self.scope.contains(record.header.occurred)
    }

    pub(crate) fn is_restricted(&self, index: u64) -> bool {
        self.withheld.restricts_record(index)
    }

    pub fn may_review(&self, record: &Record) -> bool {
        self.viewer.export_scope(&self.head.name).contains(record.header.occurred)
    }

    /// Oldest first, also those that were written after the viewer's periods.
    pub async fn reviews(&self, reviewed: u64) -> Result<Vec<Readable>, Error> {
        let mut reviews = Vec::new();
        if self.covers(&self.record(reviewed).await?.record) {
            for index in self.caused_by(reviewed, Kind::FindingReview).await? {
                reviews.push(self.background(index).await?);
            }
        }
        Ok(reviews)
    }

    pub(crate) async fn background(&self, index: u64) -> Result<Readable, Error> {
        Ok(self.disclose(&self.stored(index).await?, Need::Background))
    }

    /// In the log's order.
    pub(crate) async fn several(&self, indexes: Vec<u64>) -> Result<Vec<Readable>, Error> {
        let rest = sql!("AND idx < ? AND idx IN ", self.head.checkpoint.size)
            .then(Sql::list(indexes))
            .then(sql!(" ORDER BY idx"));
        self.listed(&self.select(rest).await?).await
    }

    pub(crate) async fn caused_by(&self, index: u64, kind: Kind) -> Result<Vec<u64>, Error> {
        let select = sql!(
            "SELECT idx FROM records WHERE log = ? AND cause = ? AND kind = ? ORDER BY idx + 0",
            self.head.id,
            index,
            kind.as_str()
        );
        self.indexes(select).await
    }

    /// Leaves out those that were added since this reader was made.
    async fn indexes(&self, select: Sql) -> Result<Vec<u64>, Error> {
        let rows = select.rows(&mut *self.ledger.0.database.read().await?).await?;
        let indexes: Vec<u64> = rows.iter().map(|row| index_of(row, "idx")).collect::<Result<_, _>>()?;
        Ok(indexes.into_iter().filter(|&index| index < self.head.checkpoint.size).collect())
    }

    async fn stored(&self, index: u64) -> Result<Signed, Error> {
        if index >= self.head.checkpoint.size {
            return Err(Error::NotFound(format!("the log has no record {index}")));
        }
        self.select(sql!("AND idx = ?", index)).await?.pop().ok_or_else(|| Stored::missing(index))
    }

    async fn select(&self, rest: Sql) -> Result<Vec<Signed>, Error> {
        Signed::select(&mut *self.ledger.0.database.read().await?, self.head.id, rest).await
    }

    /// `AND ...` for the records that match and occurred in the viewer's periods. Lists and exports use it;
    /// [`Self::counter`] applies the same limits to the tallies itself.
    pub(crate) async fn matching(&self, filter: &Filter) -> Result<Sql, Error> {
        let persons = self.selections(filter).await?.into_iter();
        let persons = persons.fold(sql!(""), |all, one| all.then(sql!(" AND ")).then(one.condition(self.head.id)));
        let own = self.only.as_deref().map(|only| is_any_of(only).unwrap_or(sql!("1 = 0")));
        let scope = self.scope.within(filter.period);
        let periods = Sql::join(scope.periods().iter().map(|&period| occurred_in(period)), " OR ");
        // The sum keeps a planner from choosing the index by position over one that gives the order asked for.
        Ok(sql!("AND idx + 0 < ? AND (", self.head.checkpoint.size)
            .then(periods.unwrap_or(sql!("1 = 0")))
            .then(own.map_or(sql!(""), |own| sql!(") AND (").then(own)))
            .then(sql!(")"))
            .then(persons)
            .then(filter.conditions()))
    }

    /// The rule of access within a log. It goes by the signed header, never by the search columns.
    fn disclosed_parts(&self, header: &Header, need: Need) -> &'static [PartName] {
        use PartName::{About, Facts, Person, Proof, Summary};
        // Without the parts that reach beyond a period, no proof could show where a chain leads.
        match (need, header.known_kind()) {
            _ if self.scope.contains(header.occurred) => &[Facts, Person, About, Summary, Proof],
            (Need::ReliedOn, _) => &[Facts, Person, Proof],
            (
                Need::Background,
                Some(Kind::Declaration | Kind::FindingReview | Kind::Pause | Kind::Sample | Kind::PreparedReport),
            ) => &[Facts, Person, Summary],
            (Need::Background, Some(Kind::Policy)) => &[Facts, Summary],
            // Two verifiers of a match must be told apart.
            (Need::Background, Some(Kind::Verification)) => &[Facts, Person],
            (Need::Background, _) => &[Facts],
            (Need::Asked, _) => &[],
        }
    }

    /// Also returns whether the proof is held back because a token in it could still be used.
    fn line(&self, stored: &Signed, header: &Header, need: Need) -> (RecordLine, bool) {
        let mut allowed = self.disclosed_parts(header, need).to_vec();
        allowed.retain(|&part| self.withheld.reason(stored, header, part, &self.ledger.0.keys).is_none());
        let mut line = stored.line(&allowed);
        let proof = stored.decrypt(PartName::Proof, header, &self.ledger.0.keys);
        let Some(part) = proof.filter(|_| allowed.contains(&PartName::Proof)) else { return (line, false) };
        let is_spent = |proof: Proof| proof.token.is_none_or(|token| token.spent <= self.ledger.now());
        let is_live = !serde_json::from_str(&part.data).is_ok_and(is_spent);
        line.parts.extend((!is_live).then(|| (PartName::Proof.to_string(), part)));
        (line, is_live)
    }

    /// Rows that were asked for, each as all the reports in its group show it.
    async fn listed(&self, rows: &[Signed]) -> Result<Vec<Readable>, Error> {
        self.folded(rows.iter().map(|stored| self.disclose(stored, Need::Asked)).collect()).await
    }

    /// Only a record in scope draws on the rest of its group.
    async fn folded(&self, mut records: Vec<Readable>) -> Result<Vec<Readable>, Error> {
        let is_folded = |one: &Readable| self.covers(one) && one.header.known_kind().is_some_and(Kind::is_sourced);
        let groups = records.iter().filter(|one| is_folded(one)).map(|one| one.group()).collect();
        let members = groups::members(&mut *self.ledger.0.database.read().await?, self.head.id, &groups).await?;
        let mut missing: BTreeSet<u64> = members.range(..self.head.checkpoint.size).copied().collect();
        let joined: BTreeSet<u64> = members.difference(&groups).copied().collect();
        if joined.is_empty() {
            return Ok(records);
        }
        let mut all: Vec<Record> = records.iter().filter(|one| is_folded(one)).map(|one| one.record.clone()).collect();
        all.iter().for_each(|record| _ = missing.remove(&record.header.index));
        all.extend(self.disclose_all(&missing, Need::Background).await?.into_iter().map(Readable::into_record));
        all.sort_by_key(|record| record.header.index);
        let mut shown: BTreeMap<u64, Record> = fold_all(all).into_iter().map(|one| (one.header.index, one)).collect();
        for one in records.iter_mut().filter(|one| is_folded(one)) {
            if let Some(record) = shown.remove(&one.header.index) {
                one.record = record;
            }
        }
        Ok(records)
    }

    async fn disclose_all(&self, indexes: &BTreeSet<u64>, need: Need) -> Result<Vec<Readable>, Error> {
        let mut records = Vec::new();
        for chunk in Vec::from_iter(indexes.iter().copied()).chunks(bundle::LINES_PER_QUERY) {
            let rows = self.select(sql!("AND idx IN ").then(Sql::list(chunk.iter().copied()))).await?;
            records.extend(rows.iter().map(|stored| self.disclose(stored, need)));
        }
        Ok(records)
    }

    fn disclose(&self, stored: &Signed, need: Need) -> Readable {
        let removals = stored.removed_parts().filter_map(|removed| removed.removal).collect();
        let Ok(header) = Header::parse(&stored.header) else {
            return Readable { record: self.unreadable(stored), line: stored.line(&[]), removals };
        };
        let allowed = self.disclosed_parts(&header, need);
        let (line, holds_live_token) = self.line(stored, &header, need);
        let removed =
            |part| stored.removed_parts().find(|removed| removed.part == part).map(|removed| removed.reason.into());
        let withheld = |part| self.withheld.reason(stored, &header, part, &self.ledger.0.keys);
        let absence = |name: &str| match name.parse::<PartName>() {
            Ok(part) if let Some(reason) = removed(part) => reason,
            Ok(part) if let Some(reason) = withheld(part).filter(|_| !allowed.is_empty()) => reason,
            Ok(PartName::Transport) => Absence::RecipientOnly,
            Ok(PartName::Proof) if holds_live_token => Absence::TokenStillLive,
            Ok(name) if allowed.contains(&name) => Absence::Lost,
            Ok(PartName::Digest | PartName::Detail) => Absence::Privileged,
            Ok(_) => Absence::OutsidePeriod,
            Err(_) => Absence::Unexplained,
        };
        Readable { record: Record::with_header(header.clone(), &line, absence), line, removals }
    }

    /// Stands in for a record whose header is broken, so that it shows as damaged and hides no other.
    fn unreadable(&self, stored: &Signed) -> Record {
        let header = Header {
            v: Header::VERSION,
            log: self.head.checkpoint.origin.clone(),
            index: stored.index,
            joins: None,
            prev: Hash::ZERO,
            kind: stored.kind.clone(),
            recorded: stored.recorded,
            occurred: stored.occurred,
            parts: BTreeMap::new(),
            next_key: None,
        };
        let parts = BTreeMap::from([("header".into(), PartState::Altered)]);
        Record {
            header,
            leaf_hash: leaf_hash(stored.header.as_bytes()),
            facts: None,
            person: None,
            about: Vec::new(),
            summary: None,
            corrections: Vec::new(),
            reports: Vec::new(),
            token_agents: Vec::new(),
            parts,
        }
    }
}

impl Readable {
    /// The exact bytes that a verifier needs.
    pub fn line(&self) -> &RecordLine {
        &self.line
    }

    /// The records that account for its parts that are gone.
    pub fn removals(&self) -> &BTreeSet<u64> {
        &self.removals
    }

    pub fn into_record(self) -> Record {
        self.record
    }
}

impl Deref for Readable {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

/// An open end is left out, since a planner would take it for a narrow range and prefer its index.
pub(crate) fn occurred_in(period: Period) -> Sql {
    let ends = [period.from.map(|from| sql!("occurred >= ?", from)), period.to.map(|to| sql!("occurred < ?", to))];
    sql!("(").then(Sql::join(ends.into_iter().flatten(), " AND ").unwrap_or(sql!("1 = 1"))).then(sql!(")"))
}
