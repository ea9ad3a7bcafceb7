//! Opens a data folder, and sets it up on first use.

use std::{
    fs::{DirBuilder, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use whosent_evidence::Timestamp;
use whosent_store as store;
use whosent_store::{Database, records};

use crate::{
    Error, Ledger, Shared, WorkFolder,
    ingest::sequencer::Queues,
    journal::Journal,
    keys::{KeyFolder, Keys, WrappingKey, random},
    macs,
};

const KEY_FOLDER: &str = "keys";
const JOURNAL_FOLDER: &str = "journal";

pub type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

pub struct Options {
    /// Holds the keys, and the SQLite file unless `database` names another place.
    pub data: PathBuf,
    /// A `postgres://` or `sqlite://` URL.
    pub database: Option<String>,
    /// What the key folder is encrypted under, if it is.
    pub wrapping_key: Option<WrappingKey>,
    pub clock: Clock,
    /// Whether an empty database is set up, rather than refused.
    pub set_up: bool,
}

impl Options {
    pub fn new(data: impl Into<PathBuf>, database: Option<String>) -> Self {
        Self {
            data: data.into(),
            database,
            wrapping_key: None,
            clock: Arc::new(|| chrono::Utc::now().into()),
            set_up: true,
        }
    }

    pub fn key_folder(&self) -> KeyFolder {
        KeyFolder { path: self.data.join(KEY_FOLDER), wrapping: self.wrapping_key.clone() }
    }
}

impl Ledger {
    pub async fn open(options: Options) -> Result<Self, Error> {
        create_private_folder(&options.data.join(KEY_FOLDER))?;
        WorkFolder::clear_abandoned(&options.data);
        // Two commands may both be the first to use a folder.
        let _setting_up = lock(options.data.join("setup.lock")).await?;
        let database = Database::connect(options.database.as_deref(), &options.data, options.set_up).await?;
        Self::open_in(database, options).await
    }

    pub(crate) async fn open_in(database: Database, options: Options) -> Result<Self, Error> {
        let journal = Journal(options.data.join(JOURNAL_FOLDER));
        create_private_folder(&journal.0)?;
        let (installation, keys) = installation(&database, &options.key_folder(), &journal, options.set_up).await?;
        let ledger = Self(
            Arc::new(Shared {
                installation,
                keys,
                journal,
                clock: options.clock,
                queues: Queues::default(),
                caches: Default::default(),
                key_holders: Default::default(),
            }),
            database,
            crate::OwnSentences::RulesAndNames,
        );
        records::groups::fold_marked_logs(ledger.database()).await?;
        crate::creation::start_admin_log(&ledger).await?;
        Ok(ledger)
    }
}

async fn installation(
    database: &Database,
    key_folder: &KeyFolder,
    journal: &Journal,
    set_up: bool,
) -> Result<(String, Keys), Error> {
    if store::installation::find(&mut database.read().await?).await?.is_none() {
        if !set_up {
            return Err(store::Error::Empty.into());
        }
        if !journal.checkpoints()?.is_empty() {
            let remedy = "name the right database, restore a backup, or start afresh in another data folder";
            return Err(Error::Setup(format!("the database is empty, and these keys have signed logs; {remedy}")));
        }
        Keys::create_missing(key_folder)?;
        let name = format!("whosent-{}", hex::encode(random::<4>()?));
        let mut transaction = database.write().await?;
        store::installation::insert(&mut transaction, &name, macs::fingerprint(&Keys::load(key_folder)?)).await?;
        transaction.commit().await?;
    }
    let found = store::installation::find(&mut database.read().await?).await?.ok_or(store::Error::Empty)?;
    let keys = Keys::load(key_folder)?;
    if found.keys_fingerprint == Some(keys.fingerprint) {
        macs::adopt_rows(database, &keys).await?;
    } else if found.keys_fingerprint != Some(macs::fingerprint(&keys)) {
        let problem =
            format!("the keys in {} are not the ones that this database was made with", key_folder.path.display());
        return Err(Error::Setup(problem));
    }
    Ok((found.name, keys))
}

pub(crate) fn create_private_folder(path: &Path) -> Result<(), Error> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(Error::file(path))
}

async fn lock(path: PathBuf) -> Result<File, Error> {
    let file = File::create(&path).map_err(Error::file(&path))?;
    let locked = tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await;
    locked.map_err(Error::internal)?.map_err(Error::file(path))
}
