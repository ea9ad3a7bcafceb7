//! An export as it comes over the wire, in protobuf or JSON.

mod chunks;
mod outline;
mod protobuf;
mod wire;

pub use chunks::Chunks;

const MAX_PIECES: usize = 250_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    Traces,
    Logs,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Json,
    Protobuf,
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("the body is not OTLP: {0:.200}")]
    NotOtlp(String),
    #[error("the body has no resourceSpans or resourceLogs")]
    NoSignal,
    #[error("a request holds at most {MAX_PIECES} spans, log records, scopes and resources")]
    TooManyPieces,
}
