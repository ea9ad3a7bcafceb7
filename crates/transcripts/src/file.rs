//! One transcript file: its format, told by content, and its items.

use std::{
    fmt,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{
    claude_code, codex,
    item::{Item, time_at},
    lines::{self, Damage, Lines, MAX_LINE_BYTES},
};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// Claude Code may write many bookkeeping lines before the first that names its session.
const MAX_LINES_TO_RECOGNISE: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    ClaudeCode,
    Codex,
}

pub(crate) struct TranscriptFile {
    pub path: PathBuf,
    /// The size when the file was found. An agent may still be writing, and both passes must see the same lines.
    pub bytes: u64,
    pub layout: Layout,
}

pub(crate) enum Layout {
    ClaudeCode { sub_agent: bool },
    Codex { head: Box<codex::Head>, one_document: bool },
}

#[derive(Default)]
pub(crate) struct Remarks {
    pub damage: Vec<Damage>,
    pub has_unmarked_copy: bool,
}

impl TranscriptFile {
    /// `None` if the file is in no known format.
    pub fn recognise(path: &Path) -> io::Result<Option<Self>> {
        let bytes = fs::metadata(path)?.len();
        let found = |layout| Ok(Some(Self { path: path.into(), bytes, layout }));
        let mut lines = Lines::new(open(path, bytes, &|_| {})?);
        for _ in 0..MAX_LINES_TO_RECOGNISE {
            let Some(line) = lines.next()? else { break };
            if claude_code::recognises(&line) {
                return found(Layout::ClaudeCode { sub_agent: line["isSidechain"] == true });
            }
            // A rollout whose first line is lost is still known by its file name.
            let nameless = || codex::recognises(&line).then(|| codex::Head::named(path));
            if let Some(head) = codex::Head::read(&line).or_else(nameless) {
                return found(Layout::Codex { head: head.into(), one_document: false });
            }
        }
        match codex::Head::read(&document(open(path, bytes, &|_| {})?)?) {
            Some(head) => found(Layout::Codex { head: head.into(), one_document: true }),
            None => Ok(None),
        }
    }

    pub fn format(&self) -> Format {
        match self.layout {
            Layout::ClaudeCode { .. } => Format::ClaudeCode,
            Layout::Codex { .. } => Format::Codex,
        }
    }

    pub fn codex_head(&self) -> Option<&codex::Head> {
        match &self.layout {
            Layout::Codex { head, .. } => Some(head),
            Layout::ClaudeCode { .. } => None,
        }
    }

    /// Reads until the file ends or `take` returns false. `progress` is told of each piece read from disk.
    pub fn read(&self, progress: &dyn Fn(u64), mut take: impl FnMut(Item) -> bool) -> io::Result<Remarks> {
        let input = open(&self.path, self.bytes, progress)?;
        match &self.layout {
            Layout::ClaudeCode { .. } => {
                let sidecar =
                    fs::read(self.path.with_extension("meta.json")).ok().and_then(|bytes| lines::parse(&bytes).0);
                let mut reader = claude_code::Reader::new(sidecar.unwrap_or_default());
                let damage = each_line(input, |line| reader.read(line).into_iter().all(&mut take))?;
                Ok(Remarks { damage, has_unmarked_copy: false })
            }
            Layout::Codex { head, one_document } => {
                let mut reader = codex::Reader::new(*head.clone());
                let mut read = |line: &Value| reader.read(line).into_iter().all(&mut take);
                let damage = if *one_document {
                    read(&document(input)?);
                    Vec::new()
                } else {
                    each_line(input, read)?
                };
                Ok(Remarks { damage, has_unmarked_copy: reader.has_unmarked_copy })
            }
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        })
    }
}

fn each_line(input: impl BufRead, mut read: impl FnMut(&Value) -> bool) -> io::Result<Vec<Damage>> {
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next()? {
        if !line["timestamp"].is_null() && time_at(&line, "/timestamp").is_none() {
            lines.note("its timestamp is not RFC 3339; recorded without its own time");
        }
        if !read(&line) {
            break;
        }
    }
    Ok(lines.damage)
}

/// The file as one JSON value, or null.
fn document(input: impl BufRead) -> io::Result<Value> {
    let mut bytes = Vec::new();
    input.take(MAX_LINE_BYTES).read_to_end(&mut bytes)?;
    Ok(serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).unwrap_or_default())
}

fn open<'a>(path: &Path, bytes: u64, progress: &'a dyn Fn(u64)) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut input = BufReader::with_capacity(1 << 16, Counted { input: File::open(path)?.take(bytes), progress });
    Ok(if input.fill_buf()?.starts_with(&ZSTD_MAGIC) {
        Box::new(BufReader::new(zstd::Decoder::with_buffer(input)?))
    } else {
        Box::new(input)
    })
}

struct Counted<'a, R> {
    input: R,
    progress: &'a dyn Fn(u64),
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer).inspect(|&count| (self.progress)(count as u64))
    }
}
