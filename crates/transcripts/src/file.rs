//! One transcript file: its format, told by content, and its items.

use std::{io, path::PathBuf};

use serde_json::Value;

use crate::{
    Counts, Format, Unread, api, claude_code, codex, copilot_cli, crumb, gemini_cli,
    input::Input,
    item::{Body, Item},
    json::time_of,
    lines::Damage,
    opencode, otlp,
};

/// Claude Code may write many bookkeeping lines before the first that names its session.
const MAX_LINES_TO_RECOGNISE: usize = 2000;
/// Under a session that is made up, its events would be recorded again once a sound copy is imported.
const NO_HEADER: &str = "it lacks the first line, which names its session";

pub(crate) struct TranscriptFile {
    pub input: Input,
    pub format: Format,
    pub is_sub_agent: bool,
    pub may_be_copy: bool,
    /// Of Claude Code, the first that a line names.
    session: Option<String>,
    pub codex_head: Option<codex::Head>,
    pub place_in_log: (Option<u64>, usize),
}

#[derive(Default)]
pub(crate) struct Remarks {
    pub counts: Counts,
    pub damage: Vec<Damage>,
    /// The lines whose parent was never written. Nothing of them is lost.
    pub orphans: Vec<u64>,
    pub has_unmarked_copy: bool,
    pub unread: Unread,
}

impl Remarks {
    /// A line's items. If its reader gave none, the line is counted as not understood.
    fn understood(&mut self, format: Format, items: Option<Vec<Item>>) -> Vec<Item> {
        items.unwrap_or_else(|| {
            self.unread.add(format!("a line that {} is not known to write", format.name()));
            Vec::new()
        })
    }
}

/// What is read across files, since an API's log or a trace may be split anywhere.
#[derive(Default)]
pub(crate) struct Shared {
    exchanges: api::Reader,
    telemetry: otlp::Reader,
}

impl Shared {
    /// What waited for the last file.
    pub fn finish(&mut self) -> Vec<Item> {
        whole(self.telemetry.finish())
    }
}

enum Reader {
    ClaudeCode(Box<claude_code::Reader>),
    Codex(Box<codex::Reader>),
    GeminiCli(Box<gemini_cli::Reader>),
    CopilotCli(Box<copilot_cli::Reader>),
    Opencode,
    Api,
    Otlp,
    Crumb(crumb::Reader),
}

impl TranscriptFile {
    /// `None` if the file is in no known format.
    pub fn recognise(path: PathBuf) -> io::Result<Option<Self>> {
        if opencode::is_database(&path) {
            return Err(io::Error::other(opencode::NOT_EXPORTED));
        }
        let input = Input::at(path)?;
        let mut lines = input.lines(&|_| {})?;
        let first_known = std::iter::from_fn(|| lines.next())
            .take(MAX_LINES_TO_RECOGNISE)
            .find_map(|line| Some((Format::of(&line)?, line)));
        let follows_damage = lines.damage.iter().any(|damage| damage.line < lines.number());
        let is_alone = lines.next().is_none();
        drop(lines);
        Ok(first_known.map(|(format, line)| {
            let head = || codex::Head::of(&line, &input.path, follows_damage);
            let codex_head = (format == Format::Codex).then(head);
            let place_in_log =
                Format::of_exchange(&line).map(|_| api::place_in_log(&line, is_alone)).unwrap_or_default();
            Self {
                input,
                format,
                is_sub_agent: line["isSidechain"] == true,
                may_be_copy: claude_code::may_be_copy(&line),
                session: claude_code::Reader::first_session(&line),
                codex_head,
                place_in_log,
            }
        }))
    }

    /// Reads until the file ends or `take` returns false. `progress` is told of each piece read from disk.
    pub fn read(
        &self,
        shared: &mut Shared,
        progress: &dyn Fn(u64),
        mut take: impl FnMut(Item) -> bool,
    ) -> io::Result<Remarks> {
        let mut lines = self.input.lines(progress)?;
        let mut reader = self.reader()?;
        let mut remarks = Remarks::default();
        while let Some(line) = lines.next() {
            if !line["timestamp"].is_null() && time_of(&line["timestamp"]).is_none() {
                lines.note("its timestamp is not RFC 3339; recorded without its own time");
            }
            let mut format = self.format;
            let items = match &mut reader {
                Reader::ClaudeCode(reader) => {
                    remarks.orphans.extend(reader.is_orphan(&line).then_some(lines.number()));
                    reader.read(&line).unwrap_or_else(|word| {
                        remarks.unread.add(format!("a Claude Code line of the type {word:.40}"));
                        Vec::new()
                    })
                }
                Reader::Codex(reader) if reader.is_inherited(&line) => {
                    reader.note_context(&line);
                    continue;
                }
                Reader::Codex(reader) => reader.read(&line),
                Reader::GeminiCli(reader) => {
                    let items = remarks.understood(format, reader.read(&line));
                    let calls = items.iter().filter(|item| matches!(item.body, Body::Call(_)));
                    remarks.counts.tool_calls += calls.count() as u64;
                    items
                }
                Reader::CopilotCli(reader) => remarks.understood(format, reader.read(&line)),
                Reader::Opencode if opencode::is_sanitized(&line) => return Err(io::Error::other(opencode::SANITIZED)),
                Reader::Opencode => remarks.understood(format, opencode::read(&line)),
                Reader::Api => {
                    // One log may hold several providers' exchanges. One that failed has only its request to go by.
                    let Some(own) = Format::of_exchange(&line).or(line.get("request").map(|_| format)) else {
                        remarks.unread.add("a line that is no request or response of a model".into());
                        continue;
                    };
                    format = own;
                    shared.exchanges.read(format, &line)
                }
                Reader::Otlp => whole(shared.telemetry.read(&line, &mut remarks.unread)),
                Reader::Crumb(reader) => whole(reader.read(&line)),
            };
            remarks.counts += Counts::of(format, &line);
            if !items.into_iter().all(&mut take) {
                return Ok(remarks);
            }
        }
        let waiting = match reader {
            Reader::Codex(mut reader) => {
                remarks.has_unmarked_copy = reader.has_unmarked_copy;
                reader.finish()
            }
            Reader::GeminiCli(mut reader) => reader.finish(),
            _ => Vec::new(),
        };
        waiting.into_iter().all(take);
        Ok(Remarks { damage: lines.damage, ..remarks })
    }

    fn reader(&self) -> io::Result<Reader> {
        Ok(match (self.format, &self.codex_head) {
            (_, Some(head)) => Reader::Codex(Box::new(codex::Reader::new(head.clone()))),
            (Format::ClaudeCode, _) => {
                let mut lines = self.input.lines(&|_| {})?;
                let origins = claude_code::fork::origins(std::iter::from_fn(|| lines.next()));
                let reader = claude_code::Reader::new(&self.input.path, self.session.clone());
                Reader::ClaudeCode(reader.knowing(origins).into())
            }
            (Format::GeminiCli, _) => {
                Reader::GeminiCli(self.with_header(|header| gemini_cli::Reader::new(header, &self.input.path))?)
            }
            (Format::CopilotCli, _) => Reader::CopilotCli(self.with_header(copilot_cli::Reader::new)?),
            (Format::Opencode, _) => Reader::Opencode,
            (Format::Otlp, _) => Reader::Otlp,
            (Format::Crumb, _) => Reader::Crumb(crumb::Reader::default()),
            _ => Reader::Api,
        })
    }

    fn with_header<R>(&self, new: impl Fn(&Value) -> Option<R>) -> io::Result<Box<R>> {
        let mut lines = self.input.lines(&|_| {})?;
        let header = std::iter::from_fn(|| lines.next()).find(|line| Format::of(line).is_some());
        header.as_ref().and_then(new).map(Box::new).ok_or_else(|| io::Error::other(NO_HEADER))
    }
}

fn whole(events: impl IntoIterator<Item = whosent_analysis::event::Event>) -> Vec<Item> {
    let item =
        |event| Item { thread: String::new(), time: None, id: String::new(), body: Body::Whole(Box::new(event)) };
    events.into_iter().map(item).collect()
}
