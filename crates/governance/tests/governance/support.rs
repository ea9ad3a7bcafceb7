//! A ledger with one system, one ingest key and a clock that the test sets.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use futures::TryStreamExt;
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, any::AnyRow};
use tempfile::TempDir;
use whosent_evidence::{
    Header, Period, Timestamp,
    bundle::Line,
    verify::{Expected, Verdict, verify},
};
use whosent_governance::{
    AccessRequest, BundleOptions, Decisions, Erased, Erasing, ExportFormat, Extent, Extras, Filter, Readable, Reader,
    erasure::{self, candidates},
    grants, parse_time, policies,
    read::access,
};
use whosent_identity::{
    HeldRole, Role, Viewer,
    accounts::{self, credentials},
    sources, systems,
};
use whosent_log::{Error, Fault, Head, Ledger, Options, Policy, Receipt, Source, check, ingest, parse_events};

pub const SYSTEM: &str = "billing";
pub const FACTS_AND_PERSON: &str = "facts person";
pub const OPEN_PARTS: &str = "facts person summary";

/// `None` stands for SQLite in the data folder.
pub type Database = Option<String>;

pub struct World {
    pub ledger: Ledger,
    pub source: Source,
    pub folder: TempDir,
    pub database: Database,
    now: Arc<Mutex<Timestamp>>,
}

impl World {
    /// Record 0 of the system's log is its creation, on 1 January 2026.
    pub async fn new(database: Database) -> Self {
        let folder = TempDir::new().unwrap();
        let now = Arc::new(Mutex::new(time("2026-01-01")));
        let ledger = open(&folder, &database, &now).await.unwrap();
        systems::add(&ledger, &Viewer::operator(), SYSTEM, None).await.unwrap();
        let source = source(&ledger, SYSTEM, "app", None).await;
        Self { ledger, source, folder, database, now }
    }

    /// Shares nothing with the first handle but the store, as another process would.
    pub async fn another_handle(&self) -> Result<Ledger, Error> {
        open(&self.folder, &self.database, &self.now).await
    }

    pub fn set_clock(&self, text: &str) {
        *self.now.lock().unwrap() = time(text);
    }

    pub async fn add_system(&self, name: &str) -> Source {
        systems::add(&self.ledger, &Viewer::operator(), name, None).await.unwrap();
        source(&self.ledger, name, "app", None).await
    }

    pub async fn send(&self, events: Value) -> Vec<Receipt> {
        self.send_from(&self.source, events).await.unwrap()
    }

    pub async fn send_from(&self, source: &Source, events: Value) -> Result<Vec<Receipt>, Error> {
        ingest::record(&self.ledger, source, parse_events(events.to_string().as_bytes()).unwrap()).await
    }

    /// Makes an account with those roles, and returns its API token.
    pub async fn account(&self, name: &str, roles: &[HeldRole]) -> String {
        for held in roles {
            accounts::add_role(&self.ledger, &Viewer::operator(), name, held).await.unwrap();
        }
        credentials::add_token(&self.ledger, &Viewer::operator(), name).await.unwrap().expose().into()
    }

    pub async fn viewer(&self, name: &str, roles: &[HeldRole]) -> Viewer {
        credentials::viewer_for_token(&self.ledger, &self.account(name, roles).await).await.unwrap()
    }

    pub async fn reader_with(&self, name: &str, roles: &[HeldRole]) -> Reader {
        access::reader(&self.ledger, &self.viewer(name, roles).await, SYSTEM).await.unwrap()
    }

    /// The operator's, who reads everything.
    pub async fn reader(&self) -> Reader {
        access::reader(&self.ledger, &Viewer::operator(), SYSTEM).await.unwrap()
    }

    pub async fn record(&self, index: u64) -> Readable {
        self.reader().await.record(index).await.unwrap()
    }

    /// A record of any log, as its row holds it.
    pub async fn stored(&self, log: i64, index: u64) -> whosent_store::records::Signed {
        let mut connection = self.ledger.connection().await.unwrap();
        whosent_store::records::signed_at(&mut connection, log, [index]).await.unwrap().remove(0)
    }

    pub async fn size(&self) -> u64 {
        self.reader().await.head().checkpoint.size
    }

    /// Returns the index of its record.
    pub async fn add(&self, event: Value) -> u64 {
        self.send(event).await[0].index
    }

    /// The names of the parts that the record still has.
    pub async fn parts_of(&self, index: u64) -> String {
        let parts = self.record(index).await.parts.clone().into_iter();
        parts.filter(|(_, state)| state.removed().is_none()).map(|(name, _)| name).collect::<Vec<_>>().join(" ")
    }

    pub async fn erase_person(&self, subject: &str) -> Result<Erased, Error> {
        erasure::erase(
            &self.ledger,
            &Viewer::operator(),
            SYSTEM,
            Erasing::Person { subject: subject.into(), issuer: None },
            "They asked",
        )
        .await
    }

    /// Confirms every candidate of that erasure.
    pub async fn erase_candidates(&self, erased: &Erased) {
        let operator = Viewer::operator();
        while let Ok(read) = candidates::read(&self.ledger, &operator, SYSTEM, erased.request).await {
            let erase = read.iter().map(|candidate| candidate.record.header.index).collect();
            candidates::decide(&self.ledger, &operator, SYSTEM, erased.request, Decisions { erase, keep: Vec::new() })
                .await
                .unwrap();
        }
    }

    pub async fn change_policy(&self, change: impl FnOnce(&mut Policy)) {
        let operator = Viewer::operator();
        let newest = policies::list(&self.ledger, &operator, SYSTEM).await.unwrap().into_iter().next();
        let mut policy = newest.map(|(_, version)| version.policy).unwrap_or_default();
        change(&mut policy);
        policies::set(&self.ledger, &operator, SYSTEM, policy, Some("A test")).await.unwrap();
    }

    /// A grant that starts at once.
    pub async fn break_glass(&self, by: &Viewer, extent: Extent) -> Result<u64, Error> {
        let request =
            AccessRequest { extent, reason: "r".into(), ticket: "t".into(), seconds: 600, breaks_glass: true };
        grants::request(&self.ledger, by, SYSTEM, request).await
    }

    /// The sentences of the system's records of that kind, the oldest first.
    pub async fn sentences(&self, kind: &str) -> Vec<String> {
        let records = self.reader().await.list(&filter(&[("kind", kind)]), None, 1000).await.unwrap().records;
        records.iter().rev().filter_map(|record| Some(record.summary.as_ref()?.text.clone())).collect()
    }

    /// Of every log.
    pub async fn faults(&self) -> Vec<Fault> {
        check::run(&self.ledger, |_, _| ()).await.unwrap().into_iter().flat_map(|log| log.faults).collect()
    }

    /// Goes round the ledger, as someone with access to the database and no keys could.
    pub async fn connect(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        let file = format!("sqlite://{}", self.folder.path().join("whosent.db").display());
        AnyConnection::connect(self.database.as_ref().unwrap_or(&file)).await.unwrap()
    }

    pub async fn sql(&self, statement: &str) -> Vec<AnyRow> {
        sqlx::query(AssertSqlSafe(statement)).fetch_all(&mut self.connect().await).await.unwrap()
    }
}

async fn open(folder: &TempDir, database: &Database, now: &Arc<Mutex<Timestamp>>) -> Result<Ledger, Error> {
    let now = Arc::clone(now);
    let clock = Arc::new(move || *now.lock().unwrap());
    Ledger::open(Options { clock, ..Options::new(folder.path(), database.clone()) }).await
}

pub async fn source(ledger: &Ledger, system: &str, name: &str, owner: Option<&str>) -> Source {
    let key = sources::add(ledger, &Viewer::operator(), system, name, owner).await.unwrap();
    sources::for_key(ledger, key.expose()).await.unwrap()
}

/// The SQL condition for one record of the system.
pub fn row(index: i64) -> String {
    format!("idx = {index} AND log = (SELECT id FROM logs WHERE name = '{SYSTEM}')")
}

pub fn time(text: &str) -> Timestamp {
    parse_time(text, chrono_tz::UTC).unwrap()
}

pub fn period(from: &str, to: &str) -> Period {
    Period { from: Some(time(from)), to: Some(time(to)) }
}

pub fn role(role: Role) -> HeldRole {
    role_for(role, Period::ALL)
}

pub fn role_for(role: Role, period: Period) -> HeldRole {
    HeldRole { role, system: Some(SYSTEM.into()), period, until: None }
}

pub fn filter(terms: &[(&str, &str)]) -> Filter {
    let mut filter = Filter::default();
    for (name, value) in terms {
        filter.set(name, value, chrono_tz::UTC).unwrap();
    }
    filter
}

/// The names of the parts that came with the record.
pub fn given_parts(record: &Readable) -> Vec<&str> {
    let given = record.parts.iter().filter(|(_, state)| !matches!(state, whosent_analysis::PartState::Absent(_)));
    given.map(|(name, _)| name.as_str()).collect()
}

pub fn indexes(records: &[Readable]) -> Vec<u64> {
    records.iter().map(|record| record.header.index).collect()
}

/// Newest first.
pub async fn listed(reader: &Reader, filter: &Filter) -> Vec<u64> {
    indexes(&reader.list(filter, None, 1000).await.unwrap().records)
}

pub async fn exported(reader: &Reader, filter: Filter, wants_text: bool) -> Result<Vec<Readable>, Error> {
    reader
        .export_with(ExportFormat::Csv, filter, &Extras { text: wants_text, ..Extras::default() })
        .await?
        .records_as(Ok)
        .try_concat()
        .await
}

pub async fn bundle(reader: &Reader, filter: Filter, options: BundleOptions) -> Vec<u8> {
    let export = reader.export(ExportFormat::Bundle, filter).await.unwrap();
    export.bundle(options).await.unwrap().try_concat().await.unwrap()
}

pub fn pinned(head: &Head) -> Expected {
    Expected { key: Some(head.key.parse().unwrap()), accept_selection: true, ..Expected::default() }
}

#[track_caller]
pub fn assert_passes(bundle: &[u8], expected: Expected) -> Verdict {
    let verdict = verify(bundle, expected);
    assert!(verdict.ok, "{verdict:#?}");
    verdict
}

/// Compares the records in a bundle, each with the names of its disclosed parts.
#[track_caller]
pub fn assert_discloses(bundle: &[u8], expected: &[(u64, &str)]) {
    let lines = str::from_utf8(bundle).unwrap().lines().skip(1).map(|line| Line::parse(line).unwrap());
    let mut found = BTreeMap::new();
    for line in lines {
        if let Line::Record(record) = line {
            let parts = Vec::from_iter(record.parts.into_keys()).join(" ");
            found.insert(Header::parse(&record.header).unwrap().index, parts);
        }
    }
    assert_eq!(found, expected.iter().map(|&(index, parts)| (index, parts.to_owned())).collect());
}

macro_rules! assert_refused {
    ($result:expr, $error:pat) => {{
        let error = $result.err();
        assert!(matches!(error, Some($error)), "{error:?}");
    }};
}
pub(crate) use assert_refused;
