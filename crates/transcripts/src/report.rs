//! What is reported of the files that were read.

use std::{collections::BTreeMap, path::Path};

use serde::Serialize;

use crate::{Counts, Damage, Format};

/// How much of each kind of input was not understood. A label names the kind, and holds none of the content.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Unread(pub BTreeMap<String, u64>);

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub files: Vec<FileReport>,
    /// A file that was counted but gave no events is in both.
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Serialize)]
pub struct FileReport {
    pub path: String,
    pub format: Format,
    #[serde(flatten)]
    pub counts: Counts,
    pub damaged_lines: usize,
    pub damage: Vec<Damage>,
    /// The lines whose parent was never written. They are read in the file's order.
    pub dangling_parents: Vec<u64>,
    /// What was passed over.
    pub not_understood: Unread,
}

impl Unread {
    const MAX_LABELS: usize = 50;

    pub fn add(&mut self, label: String) {
        self.add_many(label, 1);
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    fn add_many(&mut self, label: String, count: u64) {
        let fits = self.0.len() < Self::MAX_LABELS || self.0.contains_key(&label);
        *self.0.entry(if fits { label } else { "of other kinds".into() }).or_default() += count;
    }
}

impl std::fmt::Display for Unread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(|(label, count)| format!("{count} × {label}"))).join("; "))
    }
}

impl Skipped {
    pub(crate) fn new(path: &Path, reason: impl ToString) -> Self {
        Self { path: path.display().to_string(), reason: reason.to_string() }
    }
}

impl Report {
    /// Over all files, with those that are in no known format and the lines that are damaged.
    pub fn unread(&self) -> Unread {
        let mut all = Unread::default();
        self.skipped.iter().for_each(|_| all.add("a file that was skipped".into()));
        for file in &self.files {
            file.not_understood.0.iter().for_each(|(label, &count)| all.add_many(label.clone(), count));
            file.damage.iter().filter(|damage| !damage.is_unfinished).for_each(|_| all.add("a damaged line".into()));
        }
        all
    }

    /// A line for each file that was skipped, and for the first few damaged lines of each other.
    pub fn warnings(&self) -> Vec<String> {
        const LISTED: usize = 5;
        let mut lines: Vec<String> =
            self.skipped.iter().map(|one| format!("skipped {}: {}", one.path, one.reason)).collect();
        for FileReport { path, damage, dangling_parents, not_understood, .. } in &self.files {
            lines.extend(
                (not_understood.total() > 0)
                    .then(|| format!("{path}: not understood, and not recorded: {not_understood}")),
            );
            lines.extend(
                damage.iter().take(LISTED).map(|damage| format!("{path}, line {}: {}", damage.line, damage.problem)),
            );
            lines.extend(
                (damage.len() > LISTED).then(|| format!("{path}: {} more lines are damaged", damage.len() - LISTED)),
            );
            lines.extend(dangling_parents.first().map(|line| {
                format!("{path}, line {line}: its parent is not in the file, so the file's order is followed")
            }));
        }
        lines
    }
}
