//! Finds the resources, scopes and items of an export without reading them, so that each can be read by itself.

use std::borrow::Cow;

use bytes::Bytes;
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;
use whosent_evidence::json::Object;

use super::{ExportError, MAX_PIECES, Signal, wire};

/// Each belongs to the scope and the resource that came last before it. Its bytes are empty if the sender left it out.
pub(super) enum Piece {
    Resource(Signal, Bytes),
    Scope(Bytes),
    /// A span or a log record.
    Item(Bytes),
}

#[derive(Default)]
struct Outline(Vec<Piece>);

#[derive(Deserialize)]
struct Export<'a> {
    #[serde(borrow, rename = "resourceSpans", alias = "resource_spans", alias = "batches")]
    traces: Option<Members<'a>>,
    #[serde(borrow, rename = "resourceLogs", alias = "resource_logs")]
    logs: Option<Members<'a>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    #[serde(borrow)]
    resource: Option<&'a RawValue>,
    #[serde(borrow, rename = "scopeSpans", alias = "scope_spans", alias = "scopeLogs", alias = "scope_logs")]
    scopes: Option<Members<'a>>,
    #[serde(borrow, rename = "instrumentationLibrarySpans", alias = "instrumentationLibraryLogs")]
    libraries: Option<Members<'a>>,
}

#[derive(Deserialize)]
struct Scope<'a> {
    #[serde(borrow, alias = "instrumentationLibrary")]
    scope: Option<&'a RawValue>,
    #[serde(borrow, rename = "spans", alias = "logRecords", alias = "log_records")]
    items: Option<Members<'a>>,
}

/// The start of a list, up to one more than an export may have.
#[derive(Default)]
struct Members<'a>(Vec<&'a RawValue>);

pub(super) fn of_protobuf(export: &Bytes, signal: Signal) -> Result<Vec<Piece>, ExportError> {
    // Traces and logs number the members of their three outer messages alike.
    let owner = |group: &[u8]| -> Result<Bytes, ExportError> {
        let found = wire::members(group, 1).last().transpose().map_err(not_otlp)?;
        Ok(export.slice_ref(found.unwrap_or_default()))
    };
    let mut outline = Outline::default();
    for resource in wire::members(export, 1) {
        let resource = resource.map_err(not_otlp)?;
        outline.push(Piece::Resource(signal, owner(resource)?))?;
        for scope in wire::members(resource, 2) {
            let scope = scope.map_err(not_otlp)?;
            outline.push(Piece::Scope(owner(scope)?))?;
            for item in wire::members(scope, 2) {
                outline.push(Piece::Item(export.slice_ref(item.map_err(not_otlp)?)))?;
            }
        }
    }
    Ok(outline.0)
}

pub(super) fn of_json(export: Bytes) -> Result<Vec<Piece>, ExportError> {
    // A text that was cut inside a character costs only that character.
    let export = match String::from_utf8_lossy(&export) {
        Cow::Borrowed(_) if !export.contains(&0) => export.clone(),
        text => text.replace('\0', "").into(),
    };
    let text = str::from_utf8(&export).map_err(not_otlp)?.trim_start_matches('\u{feff}').trim_ascii();
    let bytes = |raw: Option<&RawValue>| export.slice_ref(raw.map_or("", RawValue::get).as_bytes());
    let Export { traces, logs } = object(text)?;
    if traces.is_none() && logs.is_none() && text.contains('"') {
        return Err(ExportError::NoSignal);
    }
    let mut outline = Outline::default();
    for (signal, resources) in [(Signal::Traces, traces), (Signal::Logs, logs)] {
        for resource in resources.unwrap_or_default().0 {
            let Resource { resource, scopes, libraries } = object(resource.get())?;
            outline.push(Piece::Resource(signal, bytes(resource)))?;
            for scope in scopes.filter(|scopes| !scopes.0.is_empty()).or(libraries).unwrap_or_default().0 {
                let Scope { scope, items } = object(scope.get())?;
                outline.push(Piece::Scope(bytes(scope)))?;
                items
                    .unwrap_or_default()
                    .0
                    .into_iter()
                    .try_for_each(|item| outline.push(Piece::Item(bytes(Some(item)))))?;
            }
        }
    }
    Ok(outline.0)
}

impl Outline {
    fn push(&mut self, piece: Piece) -> Result<(), ExportError> {
        if self.0.len() == MAX_PIECES {
            return Err(ExportError::TooManyPieces);
        }
        self.0.push(piece);
        Ok(())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Members<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de: 'a, 'a> de::Visitor<'de> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<&RawValue>()? {
            self.0.extend(Some(item).filter(|_| self.0.len() <= MAX_PIECES));
        }
        Ok(self)
    }
}

fn object<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ExportError> {
    serde_json::from_str(text).map(|Object(value)| value).map_err(not_otlp)
}

fn not_otlp(problem: impl ToString) -> ExportError {
    ExportError::NotOtlp(problem.to_string())
}
