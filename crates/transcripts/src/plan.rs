//! Finds the transcripts under some paths, and reads them in an order in which every link points back.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    io,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;
use whosent_evidence::event::Event;

use crate::{
    Damage, Format,
    file::{Layout, TranscriptFile},
    inherit::{self, OwnItems},
    item::Fingerprint,
    link::Linker,
    survey::Survey,
};

const UNKNOWN_FORMAT: &str = "not a Claude Code session or a Codex rollout, which are the formats known";

/// The transcripts found, and the files passed over.
pub struct Plan {
    files: Vec<TranscriptFile>,
    skipped: Vec<Skipped>,
}

#[derive(Debug, PartialEq)]
pub struct Skipped {
    pub path: PathBuf,
    pub reason: String,
}

#[derive(Debug)]
pub struct FileReport {
    pub path: PathBuf,
    pub format: Format,
    pub damage: Vec<Damage>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is {UNKNOWN_FORMAT}", .0.display())]
    UnknownFormat(PathBuf),
}

/// The identities of the items of each thread that another may have copied.
type Histories = HashMap<String, HashSet<Fingerprint>>;

impl Plan {
    /// A file that was named must be a transcript. In a folder, other files are listed as skipped.
    pub fn find(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut plan = Self { files: Vec::new(), skipped: Vec::new() };
        let mut seen = BTreeSet::new();
        for entry in paths.iter().flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name()) {
            let entry = match entry {
                Ok(entry) if entry.file_type().is_file() && seen.insert(entry.path().to_owned()) => entry,
                Ok(_) => continue,
                Err(error) => {
                    let (path, named) = (error.path().unwrap_or(Path::new("")).to_owned(), error.depth() == 0);
                    let cause = error.into_io_error().unwrap_or_else(|| io::Error::other("a link leads in a circle"));
                    plan.pass_over(Error::Unreadable { path, cause }, named)?;
                    continue;
                }
            };
            let (path, named) = (entry.path(), entry.depth() == 0);
            match TranscriptFile::recognise(path) {
                Ok(Some(file)) => plan.files.push(file),
                Ok(None) if path.to_string_lossy().ends_with(".meta.json") => {}
                Ok(None) => plan.pass_over(Error::UnknownFormat(path.into()), named)?,
                Err(cause) => plan.pass_over(Error::Unreadable { path: path.into(), cause }, named)?,
            }
        }
        plan.put_origins_first();
        Ok(plan)
    }

    /// The sum of what [`Self::read`] reports as progress: it reads every file twice.
    pub fn work(&self) -> u64 {
        2 * self.files.iter().map(|file| file.bytes).sum::<u64>()
    }

    /// Gives `take` each event, until it returns false. The same files always give the same ids.
    pub fn read(
        mut self,
        progress: &dyn Fn(u64),
        mut take: impl FnMut(Event) -> bool,
    ) -> Result<(Vec<FileReport>, Vec<Skipped>), Error> {
        let (survey, histories, mut files) = self.survey(progress)?;
        files.sort_by_cached_key(|(_, thread)| thread.as_deref().map_or(0, |thread| survey.lineage(thread).len()));
        let mut linker = Linker::new(&survey);
        let mut reports = Vec::new();
        let mut wanted = true;
        for (file, _) in files {
            let mut own = own_items(&file, &histories);
            let remarks = file.read(progress, |item| {
                wanted = !own.is_own(&item) || linker.event(item).is_none_or(&mut take);
                wanted
            });
            let damage = remarks.map_err(|cause| Error::Unreadable { path: file.path.clone(), cause })?.damage;
            reports.push(FileReport { format: file.format(), path: file.path, damage });
            if !wanted {
                break;
            }
        }
        Ok((reports, self.skipped))
    }

    /// Also returns the files that can be read, each with its first thread.
    fn survey(&mut self, progress: &dyn Fn(u64)) -> Result<(Survey, Histories, Vec<Surveyed>), Error> {
        let heads = || self.files.iter().filter_map(TranscriptFile::codex_head);
        let origins: HashSet<String> = heads().filter_map(|head| head.origin().map(str::to_owned)).collect();
        let (mut survey, mut histories, mut readable) = (Survey::default(), Histories::new(), Vec::new());
        for file in std::mem::take(&mut self.files) {
            let mut own = own_items(&file, &histories);
            let (mut first_thread, mut history, mut found) = (None, HashSet::new(), Survey::default());
            let remarks = file.read(progress, |item| {
                first_thread.get_or_insert_with(|| item.thread.clone());
                history.extend(origins.contains(&item.thread).then(|| inherit::identity(&item)).flatten());
                if own.is_own(&item) {
                    found.note(item);
                }
                true
            });
            let remarks = match remarks {
                Ok(remarks) => remarks,
                Err(cause) => {
                    self.pass_over(Error::Unreadable { path: file.path, cause }, false)?;
                    continue;
                }
            };
            if let Some(head) = file.codex_head() {
                // The log cannot take back a record, so the parent's calls must not be put down to its child.
                let parent = head.agent.parent.as_ref().filter(|parent| !histories.contains_key(*parent));
                if let (Some(parent), true) = (parent, remarks.has_unmarked_copy) {
                    let reason = format!("it repeats the history of thread {parent}; import the two together");
                    self.skipped.push(Skipped { path: file.path, reason });
                    continue;
                }
                histories.entry(head.thread.clone()).or_default().extend(history);
            }
            survey.merge(found);
            readable.push((file, first_thread));
        }
        survey.resolve();
        Ok((survey, histories, readable))
    }

    fn pass_over(&mut self, error: Error, named: bool) -> Result<(), Error> {
        self.skipped.push(match error {
            _ if named => return Err(error),
            Error::Unreadable { path, cause } => Skipped { path, reason: cause.to_string() },
            Error::UnknownFormat(path) => Skipped { path, reason: UNKNOWN_FORMAT.into() },
        });
        Ok(())
    }

    fn put_origins_first(&mut self) {
        let heads = self.files.iter().filter_map(TranscriptFile::codex_head);
        let origin_of: HashMap<String, String> =
            heads.filter_map(|head| Some((head.thread.clone(), head.origin()?.to_owned()))).collect();
        self.files.sort_by_cached_key(|file| match &file.layout {
            Layout::ClaudeCode { sub_agent } => usize::from(*sub_agent),
            Layout::Codex { head, .. } => {
                std::iter::successors(origin_of.get(&head.thread), |thread| origin_of.get(*thread)).take(64).count()
            }
        });
    }
}

type Surveyed = (TranscriptFile, Option<String>);

fn own_items<'a>(file: &TranscriptFile, histories: &'a Histories) -> OwnItems<'a> {
    let unmarked = file.codex_head().filter(|head| head.own_lines_from.is_none());
    OwnItems::new(unmarked.and_then(|head| histories.get(head.origin()?)))
}
