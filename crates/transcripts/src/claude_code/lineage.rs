//! Where a sub-agent stands, by the `agent-<id>.meta.json` files that Claude Code keeps beside the transcripts.

use std::{fs, path::Path};

use crate::{json::owned_at, lines, survey::MAX_CHAIN};

pub(crate) struct SubAgent {
    pub id: String,
    pub kind: Option<String>,
    /// `None` if the main agent started it.
    pub parent: Option<String>,
    pub started_by: Option<String>,
}

/// That agent and then those above it, as far as `folder` has their files.
pub(crate) fn lineage(folder: &Path, id: &str) -> Vec<SubAgent> {
    let read = |id: &str| {
        let file = Some(folder.join(format!("agent-{id}.meta.json"))).filter(|_| !id.contains(['/', '\\']))?;
        let meta = lines::parse(&fs::read(file).ok()?).0?;
        Some(SubAgent {
            id: id.into(),
            kind: owned_at(&meta, "/agentType"),
            parent: owned_at(&meta, "/parentAgentId"),
            started_by: owned_at(&meta, "/toolUseId"),
        })
    };
    std::iter::successors(read(id), |below| read(below.parent.as_deref()?)).take(MAX_CHAIN).collect()
}
