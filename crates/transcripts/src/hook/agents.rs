//! Which agent a hook runs in. It is named as an import of the transcript would name it.

use std::path::{Path, PathBuf};

use super::{Memory, Payload};
use crate::{
    claude_code::lineage::lineage,
    codex::{self, Head},
    file::TranscriptFile,
    json::{first_text, text_at},
    survey::numbered,
};

pub(super) struct Place {
    pub agents: Vec<String>,
    /// Whether no agent of the chain can be missing.
    pub is_certain: bool,
    /// The id of the event that told the agent what to do.
    pub cause: Option<String>,
}

impl Payload {
    pub(super) fn place(&self, memory: &Memory) -> Place {
        let below_main = match self.agent_id() {
            None => Place { agents: Vec::new(), is_certain: true, cause: memory.last_prompt.clone() },
            Some(id) if self.is_codex() => self.codex_place(id, memory),
            Some(id) => self.claude_code_place(id),
        };
        Place { agents: [self.product.into()].into_iter().chain(below_main.agents).collect(), ..below_main }
    }

    /// The one that this agent's calls are written to.
    pub(super) fn transcript(&self) -> PathBuf {
        match self.agent_id().filter(|_| !self.is_codex()) {
            Some(id) => self.session_folder().join(format!("subagents/agent-{id}.jsonl")),
            None => text_at(&self.value, "/transcript_path").unwrap_or_default().into(),
        }
    }

    pub(super) fn session_folder(&self) -> PathBuf {
        Path::new(text_at(&self.value, "/transcript_path").unwrap_or_default()).with_extension("")
    }

    fn claude_code_place(&self, id: &str) -> Place {
        let known = lineage(&self.session_folder().join("subagents"), id);
        let own_kind = text_at(&self.value, "/agent_type").unwrap_or("agent");
        let Some((own, top)) = known.first().zip(known.last()) else {
            return Place { agents: vec![numbered(own_kind, id)], is_certain: false, cause: None };
        };
        Place {
            agents: known.iter().rev().map(|one| numbered(one.kind.as_deref().unwrap_or("agent"), &one.id)).collect(),
            is_certain: top.parent.is_none(),
            cause: own.started_by.as_ref().map(|call| self.id_of(own.parent.as_deref(), call)),
        }
    }

    fn codex_place(&self, id: &str, memory: &Memory) -> Place {
        let path = first_text(&self.value, &["agent_transcript_path", "transcript_path"]);
        let head = path.and_then(|path| TranscriptFile::recognise(path.into()).ok()??.codex_head);
        let (agents, is_certain) = match &head.filter(|head| head.thread == id) {
            Some(Head { agent, .. }) if let Some(path) = &agent.path => (codex::chain_of(path), true),
            Some(Head { agent, .. }) if let Some(name) = agent.name.clone() => {
                (vec![name], agent.parent.as_deref() == Some(self.session()))
            }
            _ => (vec![codex::unnamed(text_at(&self.value, "/agent_type").unwrap_or("agent"), id)], false),
        };
        let cause = agents.last().and_then(|name| memory.spawns.get(name)).cloned();
        Place { agents, is_certain, cause }
    }
}
