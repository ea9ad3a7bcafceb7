//! Finds the transcripts under some paths, and reads them in an order in which every link points back.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    io,
    path::{Path, PathBuf},
};

use strum::VariantArray;
use walkdir::WalkDir;
use whosent_analysis::event::Event;
use whosent_evidence::{Gap, Holder, Hole, Kind};

use crate::{
    Damage, FileReport, Format, Report, Skipped,
    claude_code::results::SIDE_FOLDER,
    crumb,
    file::{Remarks, Shared, TranscriptFile},
    gemini_cli,
    inherit::{self, OwnItems},
    item::{Fingerprint, fingerprint, short_name},
    link::Linker,
    survey::Survey,
};

/// A file that is mostly noise would otherwise fill a log with its gaps.
const MAX_GAPS_PER_FILE: usize = 1000;
/// What other formats keep beside a transcript.
const COMPANIONS: [&str; 3] = [".meta.json", crumb::KEY_FILE, crumb::ANCHORS_FILE];

/// The transcripts found, and the files passed over.
pub struct Plan {
    files: Vec<TranscriptFile>,
    skipped: Vec<Skipped>,
}

#[derive(Default)]
pub struct Options {
    /// Who directed the sessions. Traces and Crumb ledgers that name their own persons keep them.
    pub person: Option<String>,
    /// With this, the events are for a log, which cannot take a record back: a Crumb ledger must pass its checks, and
    /// a last line that may still be written to is no gap.
    pub for_the_record: Option<crumb::Trust>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is {}", .0.display(), unknown_format())]
    UnknownFormat(PathBuf),
}

/// The identities of the items of each thread that another may have copied.
type Histories = HashMap<String, HashSet<Fingerprint>>;

struct Surveyed {
    file: TranscriptFile,
    first_thread: String,
    damage: Vec<Damage>,
}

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
                    let path = error.path().unwrap_or(Path::new("")).to_owned();
                    let named = error.depth() == 0;
                    let cause = error.into_io_error().unwrap_or_else(|| io::Error::other("a link leads in a circle"));
                    plan.pass_over(Error::Unreadable { path, cause }, named)?;
                    continue;
                }
            };
            let path = entry.path();
            let named = entry.depth() == 0;
            // These are read with the results that name them.
            if !named && path.parent().is_some_and(|folder| folder.ends_with(SIDE_FOLDER)) {
                continue;
            }
            match TranscriptFile::recognise(path.into()) {
                Ok(Some(file)) => plan.files.push(file),
                Ok(None) if COMPANIONS.iter().any(|end| path.to_string_lossy().ends_with(end)) => {}
                Ok(None) => plan.pass_over(Error::UnknownFormat(path.into()), named)?,
                Err(cause) => plan.pass_over(Error::Unreadable { path: path.into(), cause }, named)?,
            }
        }
        plan.put_origins_first();
        Ok(plan)
    }

    /// The sum of what [`Self::read`] reports as progress: it reads every file twice.
    pub fn work(&self) -> u64 {
        2 * self.files.iter().map(|file| file.input.bytes).sum::<u64>()
    }

    /// Gives `take` each event once, until it returns false. The same files always give the same ids.
    pub fn read(
        self,
        options: &Options,
        progress: &dyn Fn(u64),
        mut take: impl FnMut(Event) -> bool,
    ) -> Result<Report, Error> {
        let mut report = Report { files: Vec::new(), skipped: self.skipped };
        let (survey, histories, mut files) = survey(self.files, options, progress, &mut report);
        // An API's files keep the order of the first pass, in which each found its conversation.
        files.sort_by_cached_key(|one| (!one.file.format.is_an_api_log()).then(|| survey.rank(&one.first_thread)));
        let mut linker = Linker::new(&survey, options.person.as_deref());
        // A file may be there twice, as when it has a compressed twin. A hash set would take twice the memory.
        let mut given = BTreeSet::new();
        let mut give = |event: Event| {
            let names = [&event.session, &event.id].map(|name| name.as_deref().unwrap_or_default());
            !given.insert(fingerprint(&names).0) || take(event)
        };
        let mut shared = Shared::default();
        for Surveyed { file, damage, .. } in files {
            let mut own = own_items(&file, &histories);
            let mut wanted = true;
            let mut first = None;
            let mut time = None;
            let read = file.read(&mut shared, progress, |item| {
                if let Some(event) = own.is_own(&item).then(|| linker.event(item)).flatten() {
                    first.get_or_insert_with(|| whereabouts(&event));
                    time = time.max(event.time);
                    wanted = give(event);
                }
                wanted
            });
            read.map_err(|cause| Error::Unreadable { path: file.input.path.clone(), cause })?;
            // Telemetry gives its events only after the last file, and a lost line of it has no known session.
            let name = file.input.path.file_name().unwrap_or_default().to_string_lossy();
            let unplaced = || Event { id: Some(short_name("file", &[&name])), ..Event::default() };
            let first = first.or_else(|| (file.format == Format::Otlp).then(unplaced));
            let lost = damage.iter().filter(|damage| !damage.is_unfinished || options.for_the_record.is_none());
            let gaps =
                first.iter().flat_map(|first| lost.clone().map(|damage| gap(damage, Event { time, ..first.clone() })));
            if !wanted || !gaps.take(MAX_GAPS_PER_FILE).all(&mut give) {
                return Ok(report);
            }
        }
        shared.finish().into_iter().filter_map(|item| linker.event(item)).all(give);
        Ok(report)
    }

    fn pass_over(&mut self, error: Error, named: bool) -> Result<(), Error> {
        self.skipped.push(match error {
            _ if named => return Err(error),
            Error::Unreadable { path, cause } => Skipped::new(&path, cause),
            Error::UnknownFormat(path) => Skipped::new(&path, unknown_format()),
        });
        Ok(())
    }

    fn put_origins_first(&mut self) {
        let origin_of: HashMap<String, String> =
            heads(&self.files).filter_map(|head| Some((head.thread.clone(), head.origin()?.to_owned()))).collect();
        self.files.sort_by_key(|file| file.place_in_log);
        self.files.sort_by_cached_key(|file| match &file.codex_head {
            None => usize::from(file.may_be_copy) + 2 * usize::from(file.is_sub_agent),
            Some(head) => {
                std::iter::successors(origin_of.get(&head.thread), |thread| origin_of.get(*thread)).take(64).count()
            }
        });
    }
}

/// The first pass. It also returns the files that can give events.
fn survey(
    files: Vec<TranscriptFile>,
    options: &Options,
    progress: &dyn Fn(u64),
    report: &mut Report,
) -> (Survey, Histories, Vec<Surveyed>) {
    let origins: HashSet<String> = heads(&files).filter_map(|head| head.origin().map(str::to_owned)).collect();
    let mut survey = Survey::default();
    let mut histories = Histories::new();
    let mut readable = Vec::new();
    let mut shared = Shared::default();
    for file in files {
        let mut own = own_items(&file, &histories);
        let path = &file.input.path;
        let mut first_thread = None;
        let mut history = HashSet::new();
        let mut found = Survey::default();
        let remarks = file.read(&mut shared, progress, |item| {
            first_thread.get_or_insert_with(|| item.thread.clone());
            history.extend(origins.contains(&item.thread).then(|| inherit::identity(&item)).flatten());
            if own.is_own(&item) {
                found.note(item);
            }
            true
        });
        let remarks = remarks.inspect_err(|cause| report.skipped.push(Skipped::new(path, cause)));
        let Ok(Remarks { counts, damage, orphans, has_unmarked_copy, unread }) = remarks else { continue };
        let format = file.format;
        let damaged_lines = damage.len();
        let named = path.display().to_string();
        report.files.push(FileReport {
            path: named,
            format,
            counts,
            damaged_lines,
            damage: damage.clone(),
            dangling_parents: orphans,
            not_understood: unread,
        });
        // The parent's calls must not be put down to its child.
        let parent = file.codex_head.as_ref().and_then(|head| head.agent.parent.as_ref());
        let objection = match &options.for_the_record {
            Some(trust) if format == Format::Crumb => crumb::objection(&file.input, trust),
            _ => parent
                .filter(|parent| has_unmarked_copy && !histories.contains_key(*parent))
                .map(|parent| format!("it repeats the history of thread {parent}; give the two together")),
        };
        if let Some(reason) = objection {
            report.skipped.push(Skipped::new(path, reason));
            continue;
        }
        if let Some(head) = &file.codex_head {
            histories.entry(head.thread.clone()).or_default().extend(history);
        }
        survey.merge(found);
        readable.push(Surveyed { file, first_thread: first_thread.unwrap_or_default(), damage });
    }
    survey.resolve();
    // A record cannot be moved to its session later.
    let is_unplaced = |one: &mut Surveyed| survey.session(&one.first_thread) == gemini_cli::UNKNOWN_PARENT;
    for Surveyed { file, .. } in readable.extract_if(.., is_unplaced) {
        let reason = "it is a sub-agent's and does not name its session; give it together with that session's file";
        report.skipped.push(Skipped::new(&file.input.path, reason));
    }
    (survey, histories, readable)
}

fn heads(files: &[TranscriptFile]) -> impl Iterator<Item = &crate::codex::Head> {
    files.iter().filter_map(|file| file.codex_head.as_ref())
}

fn own_items<'a>(file: &TranscriptFile, histories: &'a Histories) -> OwnItems<'a> {
    let unmarked = file.codex_head.as_ref().filter(|head| head.own_lines_from.is_none());
    OwnItems::new(unmarked.and_then(|head| histories.get(head.origin()?)))
}

fn whereabouts(event: &Event) -> Event {
    let Event { id, session, agents, person, .. } = event;
    Event {
        id: id.clone(),
        session: session.clone(),
        agents: agents.clone(),
        person: person.clone(),
        ..Event::default()
    }
}

/// `base` has the id of the file's first event.
fn gap(damage: &Damage, base: Event) -> Event {
    Event {
        kind: Kind::Gap.to_string(),
        id: base.id.map(|first| format!("{first}/line-{}", damage.line)),
        text: Some(format!("Line {} of the transcript: {}.", damage.line, damage.problem)),
        hole: Some(Hole::new(Gap::DamagedLine, Holder::Nobody)),
        ..base
    }
}

fn unknown_format() -> String {
    let known: Vec<&str> = Format::VARIANTS.iter().map(|format| format.name()).collect();
    format!("in no known format; those are {}", known.join(", "))
}
