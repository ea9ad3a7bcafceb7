//! Reads an export as a run of small documents in OTLP's JSON, so that only one is in memory at a time.

use bytes::Bytes;
use serde_json::{Value, json};
use whosent_evidence::json::Size;

use super::{
    Encoding, ExportError, Signal,
    outline::{self, Piece},
    protobuf,
};
use crate::{Unread, otlp};

/// For one span, log record, scope or resource.
const MAX_PIECE: Size = Size { bytes: 16 << 20, objects: 100_000, values: 1_000_000 };
/// A document ends with the item that takes it past one of these.
const BYTES_PER_CHUNK: usize = 16 << 20;
const ITEMS_PER_CHUNK: usize = 1000;
const MAX_SCOPE_CHARS: usize = 200;

pub struct Chunks {
    pieces: std::iter::Peekable<std::vec::IntoIter<Piece>>,
    encoding: Encoding,
    signal: Signal,
    resource: Value,
    /// What the resource takes in memory. Each item gets a copy of it.
    resource_bytes: usize,
    scope: Value,
}

impl Chunks {
    /// A body in JSON tells its own signal.
    pub fn of(export: Bytes, signal: Signal, encoding: Encoding) -> Result<Self, ExportError> {
        let pieces = match encoding {
            Encoding::Protobuf => outline::of_protobuf(&export, signal)?,
            Encoding::Json => outline::of_json(export)?,
        };
        let pieces = pieces.into_iter().peekable();
        Ok(Self { pieces, encoding, signal, resource: Value::Null, resource_bytes: 0, scope: Value::Null })
    }

    /// The next document, and about how much memory it takes.
    pub fn next(&mut self, unread: &mut Unread) -> Option<(Value, usize)> {
        self.pieces.peek()?;
        let mut traces = Vec::new();
        let mut logs = Vec::new();
        let mut items = Vec::new();
        let mut memory = 0;
        for count in 1.. {
            let is_full = count > ITEMS_PER_CHUNK || memory > BYTES_PER_CHUNK;
            let piece = self.pieces.next_if(|_| !is_full);
            if !matches!(piece, Some(Piece::Item(_))) && !items.is_empty() {
                let groups = if self.signal == Signal::Traces { &mut traces } else { &mut logs };
                groups.push(self.group_of(std::mem::take(&mut items)));
            }
            match piece {
                Some(Piece::Resource(signal, bytes)) => self.enter_resource(signal, &bytes, unread),
                Some(Piece::Scope(bytes)) => self.enter_scope(&bytes, unread),
                Some(Piece::Item(bytes)) => {
                    let shape =
                        if self.signal == Signal::Traces { protobuf::Shape::Span } else { protobuf::Shape::LogRecord };
                    if let Some((item, size)) = self.read(&bytes, shape, unread) {
                        memory += size.in_memory() + self.resource_bytes;
                        items.push(item);
                    }
                }
                None => break,
            }
        }
        let mut document = json!({});
        document["resourceSpans"] = traces.into();
        document["resourceLogs"] = logs.into();
        Some((document, memory))
    }

    fn enter_resource(&mut self, signal: Signal, bytes: &[u8], unread: &mut Unread) {
        self.signal = signal;
        let (resource, _) = self.read(bytes, protobuf::Shape::Pairs, unread).unwrap_or_default();
        // Here already, since each chunk gets a copy.
        self.resource = otlp::short_resource(&resource, unread);
        self.resource_bytes = Size::of(self.resource.to_string().as_bytes()).in_memory();
    }

    fn enter_scope(&mut self, bytes: &[u8], unread: &mut Unread) {
        let (scope, _) = self.read(bytes, protobuf::Shape::Scope, unread).unwrap_or_default();
        self.scope = json!({"name": format!("{:.MAX_SCOPE_CHARS$}", scope["name"].as_str().unwrap_or_default())});
    }

    /// What cannot be decoded becomes `null`, which the reader of spans and log records counts.
    fn read(&self, bytes: &[u8], shape: protobuf::Shape, unread: &mut Unread) -> Option<(Value, Size)> {
        let mut size = Size::with_strings(bytes);
        if self.encoding == Encoding::Protobuf {
            size.objects += protobuf::count_messages(bytes, shape);
        }
        if !size.is_within(MAX_PIECE) {
            unread.add("a span, log record or resource of over 16 MiB, 100,000 objects or a million values".into());
            return None;
        }
        let value = match self.encoding {
            Encoding::Protobuf => protobuf::decode(bytes, shape),
            Encoding::Json => otlp::parse(bytes).ok(),
        };
        Some((value.unwrap_or_default(), size))
    }

    fn group_of(&self, items: Vec<Value>) -> Value {
        let (scopes, members) =
            if self.signal == Signal::Traces { ("scopeSpans", "spans") } else { ("scopeLogs", "logRecords") };
        let mut scope = json!({"scope": self.scope});
        scope[members] = items.into();
        let mut group = json!({"resource": self.resource});
        group[scopes] = vec![scope].into();
        group
    }
}
