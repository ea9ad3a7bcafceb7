//! The events that hooks have taken and the server has not: a file for each hook, named so that they sort by time.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use whosent_analysis::event::Event;
use whosent_transcripts::secrets::remove_secrets_from_event;

use super::{Connection, memory, overflow, sendable, write_whole};

/// After this, what waits is sent by the next hook.
const KEEPS_TRYING_FOR: Duration = Duration::from_secs(60 * 60);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Spool {
    data: PathBuf,
    folder: PathBuf,
}

impl Spool {
    pub fn in_folder(data: &Path) -> Result<Self> {
        let folder = Self::of_connection(data)?.1;
        fs::create_dir_all(&folder).with_context(|| format!("cannot write {}", folder.display()))?;
        Ok(Self { data: data.into(), folder })
    }

    /// The folders in which events wait for a connection other than the present one.
    pub fn left_behind(data: &Path) -> Result<Vec<PathBuf>> {
        let own = Self::of_connection(data).ok().map(|(_, folder)| folder);
        let folders = fs::read_dir(data.join("spool")).into_iter().flatten().map(|entry| Ok(entry?.path()));
        let mut folders = folders.collect::<Result<Vec<_>>>()?;
        folders.retain(|folder| own.as_ref() != Some(folder) && files_in(folder).is_ok_and(|files| !files.is_empty()));
        Ok(folders)
    }

    fn of_connection(data: &Path) -> Result<(Connection, PathBuf)> {
        let connection = Connection::load(data)?.context("this machine is not connected; run `whosent connect URL`")?;
        let folder = data.join("spool").join(&connection.destination);
        Ok((connection, folder))
    }

    /// Removes their secrets first. If there is no room for them, it records a gap in their place and fails.
    pub fn add(&self, events: Vec<Event>) -> Result<()> {
        let lines = events.into_iter().map(remove_secrets_from_event).map(sendable).collect::<Result<Vec<_>>>()?;
        if lines.is_empty() {
            return Ok(());
        }
        if !overflow::has_room(&self.folder, &lines)? {
            overflow::record_gap(&self.folder, &lines)?;
            bail!("the spool is full, so this event is recorded only as a gap; run `whosent doctor`");
        }
        write_whole(&self.folder.join(format!("{}.jsonl", file_stem())), &lines.join("\n"))
    }

    /// Waits for any other sender. Returns the number of events sent.
    pub async fn flush(&self) -> Result<usize> {
        let turn = self.lock("sending")?;
        turn.lock()?;
        self.send_all().await
    }

    /// Only one process sends at a time, so that the order holds, and only one stays to try again.
    pub async fn keep_trying(&self) -> Result<()> {
        let start = Instant::now();
        let retry_lock = self.lock("retrying")?;
        let mut is_mine = false;
        let is_connected = || Self::of_connection(&self.data).is_ok_and(|(_, folder)| folder == self.folder);
        while !files_in(&self.folder)?.is_empty() && start.elapsed() < KEEPS_TRYING_FOR && is_connected() {
            let turn = self.lock("sending")?;
            // Whoever is sending looks again when they are done.
            if turn.try_lock().is_err() {
                break;
            }
            let has_failed = self.send_all().await.is_err();
            drop(turn);
            if has_failed {
                is_mine = is_mine || retry_lock.try_lock().is_ok();
                if !is_mine {
                    break;
                }
                tokio::time::sleep((start.elapsed() / 4).clamp(Duration::from_secs(1), LONGEST_WAIT)).await;
            }
        }
        Ok(())
    }

    /// How many events wait, once any sender that is at work has had a few seconds to finish.
    pub async fn waiting(&self) -> Result<u64> {
        let turn = self.lock("sending")?;
        let start = Instant::now();
        while turn.try_lock().is_err() && start.elapsed() < Duration::from_secs(3) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let lines = |file: &PathBuf| fs::read_to_string(file).unwrap_or_default().lines().count() as u64;
        Ok(files_in(&self.folder)?.iter().map(lines).sum())
    }

    /// Whether events were dropped, and the server has not heard of that yet.
    pub fn has_overflowed(&self) -> Result<bool> {
        Ok(files_in(&self.folder)?.iter().any(|file| overflow::is_gap(file)))
    }

    /// How many files of events the server has refused, and where they are.
    pub fn refused(&self) -> Result<(usize, PathBuf)> {
        let folder = self.folder.join("refused");
        Ok((if folder.exists() { files_in(&folder)?.len() } else { 0 }, folder))
    }

    async fn send_all(&self) -> Result<usize> {
        let (mut connection, folder) = Self::of_connection(&self.data)?;
        connection.products = memory::versions(&self.data).collect();
        ensure!(folder == self.folder, "this machine has been connected anew");
        let mut sent = 0;
        for file in files_in(&self.folder)? {
            let lines: Vec<String> = String::from_utf8_lossy(&fs::read(&file)?).lines().map(Into::into).collect();
            let delivered = connection.deliver("hook", &lines).await?;
            if !delivered.refused.is_empty() {
                self.set_aside(&file, delivered.refused)?;
            }
            fs::remove_file(file)?;
            sent += delivered.receipts.len();
        }
        Ok(sent)
    }

    /// Keeps the lines of that file that the server refused, each with its reason.
    fn set_aside(&self, file: &Path, refused: Vec<(String, String)>) -> Result<()> {
        let (lines, reasons): (Vec<String>, Vec<String>) = refused.into_iter().unzip();
        let (_, folder) = self.refused()?;
        if folder.exists() && !overflow::has_room(&folder, &lines)? {
            // A gap that was refused must not call for another.
            return if overflow::is_gap(file) { Ok(()) } else { overflow::record_gap(&self.folder, &lines) };
        }
        let kept = folder.join(file.file_name().unwrap_or_default());
        write_whole(&kept, &lines.join("\n"))?;
        write_whole(&kept.with_extension("txt"), &reasons.join("\n"))
    }

    fn lock(&self, name: &str) -> Result<File> {
        Ok(File::create(self.folder.join(name).with_extension("lock"))?)
    }
}

/// For a file that is written now.
pub(super) fn file_stem() -> String {
    format!("{:020}-{}", chrono::Utc::now().timestamp_micros(), std::process::id())
}

pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|end| end == "jsonl"));
    files.sort();
    Ok(files)
}
