//! What is reported of the files that were read.

use std::path::Path;

use serde::Serialize;

use crate::{Counts, Damage, Format};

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
}

impl Skipped {
    pub(crate) fn new(path: &Path, reason: impl ToString) -> Self {
        Self { path: path.display().to_string(), reason: reason.to_string() }
    }
}

impl Report {
    /// A line for each file that was skipped, and for the first few damaged lines of each other.
    pub fn warnings(&self) -> Vec<String> {
        const LISTED: usize = 5;
        let mut lines: Vec<String> =
            self.skipped.iter().map(|one| format!("skipped {}: {}", one.path, one.reason)).collect();
        for FileReport { path, damage, dangling_parents, .. } in &self.files {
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
