//! The events that hooks have taken and the server has not: a file for each hook, named so that they sort by time.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use whosent_evidence::event::Event;

use super::{Connection, sendable, write_whole};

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

    pub fn add(&self, events: Vec<Event>) -> Result<()> {
        let lines = events.into_iter().map(sendable).collect::<Result<Vec<_>>>()?;
        let name = format!("{:020}-{}.jsonl", chrono::Utc::now().timestamp_micros(), std::process::id());
        if lines.is_empty() { Ok(()) } else { write_whole(&self.folder.join(name), &lines.join("\n")) }
    }

    /// Waits for any other sender. Returns the number of events sent.
    pub async fn flush(&self) -> Result<usize> {
        let turn = self.lock("sending")?;
        turn.lock()?;
        self.send_all().await
    }

    /// Only one process sends at a time, so that the order holds, and only one stays to try again.
    pub async fn keep_trying(&self) -> Result<()> {
        let (start, patience, mut is_mine) = (Instant::now(), self.lock("retrying")?, false);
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
                is_mine = is_mine || patience.try_lock().is_ok();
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
        let (turn, start) = (self.lock("sending")?, Instant::now());
        while turn.try_lock().is_err() && start.elapsed() < Duration::from_secs(3) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let lines = |file: &PathBuf| fs::read_to_string(file).unwrap_or_default().lines().count() as u64;
        Ok(files_in(&self.folder)?.iter().map(lines).sum())
    }

    /// How many files of events the server has refused, and where they are.
    pub fn refused(&self) -> Result<(usize, PathBuf)> {
        let folder = self.folder.join("refused");
        Ok((if folder.exists() { files_in(&folder)?.len() } else { 0 }, folder))
    }

    async fn send_all(&self) -> Result<usize> {
        let (connection, folder) = Self::of_connection(&self.data)?;
        ensure!(folder == self.folder, "this machine has been connected anew");
        let mut sent = 0;
        for file in files_in(&self.folder)? {
            let lines: Vec<String> = String::from_utf8_lossy(&fs::read(&file)?).lines().map(Into::into).collect();
            let delivered = connection.deliver("hook", &lines).await?;
            if !delivered.refused.is_empty() {
                let kept = self.folder.join("refused").join(file.file_name().unwrap_or_default());
                let (lines, reasons): (Vec<String>, Vec<String>) = delivered.refused.into_iter().unzip();
                write_whole(&kept, &lines.join("\n"))?;
                write_whole(&kept.with_extension("txt"), &reasons.join("\n"))?;
            }
            fs::remove_file(file)?;
            sent += delivered.receipts.len();
        }
        Ok(sent)
    }

    fn lock(&self, name: &str) -> Result<File> {
        Ok(File::create(self.folder.join(name).with_extension("lock"))?)
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|end| end == "jsonl"));
    files.sort();
    Ok(files)
}
