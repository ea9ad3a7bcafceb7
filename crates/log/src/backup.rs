//! Backs the database up into one SQLite file, whichever engine it is on, and restores from that. Keys are not in it.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use tempfile::NamedTempFile;
use whosent_analysis::Change;
use whosent_evidence::{Kind, Timestamp};
use whosent_store as store;
use whosent_store::{Database, SQLITE_FILE, copy_tables};

use crate::{
    Error, Ledger, WorkFolder,
    actor::Actor,
    admin_transaction::AdminTransaction,
    check::{self, LogCheck},
    loss::end_sessions,
    protection,
    setup::Options,
};

/// A copy of a backup, and what checking it under this installation's keys found.
pub struct CheckedBackup {
    logs: Vec<LogCheck>,
    ledger: Ledger,
    _folder: WorkFolder,
}

/// For the operator. The file appears only when it is whole.
pub async fn create(ledger: &Ledger, file: &Path) -> Result<(), Error> {
    if file.exists() {
        return Err(Error::Conflict(format!("{} exists, and a backup replaces nothing", file.display())));
    }
    let absolute = std::path::absolute(file).map_err(Error::file(file))?;
    let beside = absolute.parent().unwrap_or(&absolute);
    let folder = WorkFolder::new_in(beside)?;
    AdminTransaction::begin(ledger)
        .await?
        .commit(&Actor::Operator, vec![(Kind::Export, Change::Backup, "began a backup of the database".into())])
        .await?;
    let copy = Database::open(None, folder.path()).await?;
    let copied = async {
        let mut transaction = copy.write_in_bulk().await?;
        copy_tables(&mut ledger.database().snapshot().await?, &mut transaction).await?;
        protection::add_owed(ledger, &mut transaction).await?;
        transaction.commit().await?;
        Ok::<_, Error>(())
    };
    let copied = copied.await;
    copy.close().await;
    copied?;
    move_durably(&folder.path().join(SQLITE_FILE), &absolute, beside).map_err(Error::file(file))
}

impl CheckedBackup {
    /// `options` name the keys. `progress` is as for [`Ledger::check`].
    pub async fn open(file: &Path, options: Options, progress: impl Fn(u64, u64)) -> Result<Self, Error> {
        // Opening migrates, and the backup must stay as it is.
        let folder = WorkFolder::new_in(&options.data)?;
        copy_privately(file, folder.path()).map_err(Error::file(file))?;
        let ledger =
            Ledger::open_in(Database::open(None, folder.path()).await?, Options { set_up: false, ..options }).await?;
        Ok(Self { logs: check::run(&ledger, progress).await?, ledger, _folder: folder })
    }

    pub fn logs(&self) -> &[LogCheck] {
        &self.logs
    }

    pub async fn last_recorded(&self) -> Result<Timestamp, Error> {
        self.ledger.last_recorded().await
    }

    /// Fills the empty database that `options` name, with all of it or nothing.
    pub async fn restore(self, options: &Options) -> Result<(), Error> {
        let target = Database::open(options.database.as_deref(), &options.data).await?;
        let restored = self.copy_to(&target).await;
        target.close().await;
        self.ledger.close().await;
        restored
    }

    async fn copy_to(&self, target: &Database) -> Result<(), Error> {
        let mut transaction = target.write().await?;
        if store::installation::find(&mut transaction).await?.is_some() {
            let remedy = "stop the servers, and move whosent.db* away or name an empty database";
            return Err(Error::Conflict(format!(
                "the database is not empty, and a restore replaces nothing; {remedy}"
            )));
        }
        copy_tables(&mut self.ledger.database().snapshot().await?, &mut transaction).await?;
        end_sessions(&self.ledger, &mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}

fn copy_privately(backup: &Path, folder: &Path) -> io::Result<()> {
    let mut copy = NamedTempFile::new_in(folder)?;
    io::copy(&mut File::open(backup)?, &mut copy)?;
    copy.persist(folder.join(SQLITE_FILE))?;
    Ok(())
}

fn move_durably(from: &Path, to: &Path, folder: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
