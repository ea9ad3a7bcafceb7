//! Reads what the transcripts have gained, for what they say of the calls that a hook has reported.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use whosent_analysis::event::Event;
use whosent_evidence::{Kind, Outcome};

use super::Run;
use crate::{
    claude_code, codex,
    item::{Body, Output, graver},
    json::owned_at,
    lines::{self, MAX_LINE_BYTES},
};

const BYTES_WITH_VERSION: u64 = 256 << 10;

/// Of the product that began that transcript.
pub(super) fn version_in(path: &str) -> Option<String> {
    let mut start = Vec::new();
    File::open(path).ok()?.take(BYTES_WITH_VERSION).read_to_end(&mut start).ok()?;
    let mut lines = start.split(|&byte| byte == b'\n').filter_map(|line| lines::parse(line).0);
    let version =
        lines.find_map(|line| owned_at(&line, "/version").or_else(|| owned_at(&line, "/payload/cli_version")))?;
    let is_plain =
        version.len() <= 40 && version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-+".contains(&byte));
    is_plain.then_some(version)
}

impl Run<'_> {
    pub(super) fn catch_up(&mut self) {
        for (path, offset) in self.memory.offsets.clone() {
            // A transcript that is switched off or gone leaves its calls' outcomes unknown.
            let Ok(added) = whole_lines_after(&path, offset) else { continue };
            self.memory.offsets.insert(path.clone(), offset + added.len() as u64);
            let lines = added.split(|&byte| byte == b'\n').filter_map(|line| lines::parse(line).0);
            let items: Vec<_> = if self.payload.is_codex() {
                let mut reader = codex::Reader::new(codex::Head::default());
                lines.flat_map(|line| reader.read(&line)).collect()
            } else {
                let mut reader = claude_code::Reader::new(&path, None);
                lines.flat_map(|line| reader.read(&line).unwrap_or_default()).collect()
            };
            items.into_iter().for_each(|item| self.learn(item.body));
        }
    }

    /// Reports what this says of a call that is open, if it is news.
    pub(super) fn learn(&mut self, body: Body) {
        let Some(open) = body.call_id().and_then(|id| self.memory.call(id)) else { return };
        let base = Event {
            caused_by: Some(open.event_id.clone()),
            call_id: Some(open.call_id.clone()),
            tool: open.tool.clone(),
            agents: open.agents.clone(),
            approximate: Vec::from_iter(open.has_approximate_chain.then(|| "agents".into())),
            ..self.base.clone()
        };
        let id = |end: &str| Some(format!("{}/{end}", open.event_id));
        let output = match body {
            Body::Result(output) => output,
            Body::Ran { outcome, .. } => Output { outcome, ..Output::default() },
            Body::Decision { .. } => {
                return self.events.extend(body.into_message(Event { id: id("decision"), ..base }));
            }
            Body::Answer { .. } => {
                let answer = body.into_message(Event { id: id("answer"), ..base });
                if open.agents.len() == 1 {
                    self.memory.last_prompt = id("answer");
                }
                return self.events.extend(answer);
            }
            _ => return,
        };
        let id = id("result");
        let outcome = graver(open.outcome, output.outcome);
        let has_news = outcome != open.outcome || (!open.has_result && output.content.is_some());
        let content = output.content.filter(|_| !open.has_result);
        open.outcome = outcome;
        open.has_result = open.has_result || content.is_some();
        let reported_now =
            self.events.iter_mut().find(|event| event.id == id && event.kind == Kind::ToolResult.as_str());
        match reported_now {
            Some(result) => complete(result, outcome, content),
            None if has_news => {
                self.events.push(Output { content, outcome, ..output }.into_event(Event { id, ..base }))
            }
            None => {}
        }
    }
}

fn complete(result: &mut Event, outcome: Option<Outcome>, content: Option<serde_json::Value>) {
    result.outcome = outcome;
    result.result = result.result.take().or(content);
}

/// The file's writer may be in the middle of the last line.
fn whole_lines_after(path: &Path, offset: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    let is_cut = file.take(MAX_LINE_BYTES).read_to_end(&mut bytes)? as u64 == MAX_LINE_BYTES;
    let end = bytes.iter().rposition(|&byte| byte == b'\n').map(|at| at + 1);
    bytes.truncate(end.unwrap_or(if is_cut { bytes.len() } else { 0 }));
    Ok(bytes)
}
