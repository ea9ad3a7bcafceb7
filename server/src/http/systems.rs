//! `GET /v1/systems/...`

use std::{str::FromStr, sync::Arc};

use axum::{
    Json,
    body::Body,
    extract::State,
    response::{IntoResponse, Response},
};
use futures::{Stream, TryStreamExt};
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use serde_json::{Value, json};
use whosent_app::server::{Query, Site};
use whosent_evidence::PartState;
use whosent_ledger::{BundleOptions, Error, ExportFormat, Extent, Readable};
use whosent_transcripts::handover::Form;

use super::{
    Refusal,
    caller::{Caller, Reading},
};
use crate::export::{Download, Order, incident_pack};

const DEFAULT_LIMIT: u64 = 100;
const MAX_KEPT: usize = 256;
const JSON_LINES: &str = "application/jsonl";

pub async fn list(State(site): State<Site>, Caller(viewer): Caller) -> Result<Json<Value>, Refusal> {
    let readers = site.ledger.readers(&viewer).await?;
    let systems = readers.iter().map(|reader| {
        let head = reader.head();
        json!({"name": head.name, "title": head.title, "key": head.key, "size": head.checkpoint.size, "periods": reader.periods()})
    });
    Ok(Json(json!({"systems": systems.collect::<Vec<_>>()})))
}

pub async fn records(reading: Reading) -> Result<Json<Value>, Refusal> {
    let query = reading.query(&["limit", "cursor"])?;
    let limit = query.value("limit").map(|limit| parse(limit, "limit: it must be a number")).transpose()?;
    let cursor = query.value("cursor").map(str::parse).transpose()?;
    let page = reading.reader.list(&query.filter, cursor, limit.unwrap_or(DEFAULT_LIMIT)).await?;
    let records: Vec<Value> = page.records.iter().map(described).collect();
    Ok(Json(json!({"records": records, "next": page.next.map(|cursor| cursor.to_string())})))
}

/// With the guarded parts if the caller holds a grant for it, which puts the read on record.
pub async fn record(State(site): State<Site>, reading: Reading) -> Result<Json<Value>, Refusal> {
    let (record, system) = (reading.reader.record(reading.index()?).await?, &reading.reader.head().name);
    let mut answer = described(&record);
    if site.ledger.grant_for(&reading.viewer, system, &record).await?.is_some() {
        for (name, part) in site.ledger.open_record(&reading.viewer, system, reading.index()?).await?.into_parts() {
            answer["parts"][&name] = json!(PartState::Disclosed);
            answer[name] = serde_json::from_str(&part.data).unwrap_or_default();
        }
    }
    Ok(Json(answer))
}

pub async fn proof(reading: Reading) -> Result<Response, Refusal> {
    let trail = reading.reader.trail(reading.index()?).await?;
    Ok(([(CONTENT_TYPE, JSON_LINES)], reading.reader.proof(&trail).await?).into_response())
}

pub async fn headers(reading: Reading) -> Response {
    ([(CONTENT_TYPE, JSON_LINES)], streamed(reading.reader.headers())).into_response()
}

pub async fn checkpoint(reading: Reading) -> String {
    reading.reader.head().note.clone()
}

pub async fn consistency(reading: Reading) -> Result<Response, Refusal> {
    let outline = reading.reader.outline(kept_sizes(&reading.query(&["since"])?)?).await?;
    Ok(([(CONTENT_TYPE, JSON_LINES)], outline).into_response())
}

fn kept_sizes(query: &Query) -> Result<Vec<u64>, Refusal> {
    if query.values("since").count() > MAX_KEPT {
        return Err(Refusal::new(400, format!("since: name at most {MAX_KEPT} sizes")));
    }
    query.values("since").map(|size| parse(size, "since: it must be the size of a checkpoint")).collect()
}

pub async fn export(State(site): State<Site>, reading: Reading) -> Result<Response, Refusal> {
    let query = reading.query(&["format", "since", "headers", "after"])?;
    let running = site.exports.begin(&reading.viewer);
    let order = Order {
        format: parse(query.value("format").unwrap_or_default(), &format!("format: {}", ExportFormat::KNOWN))?,
        bundle: BundleOptions {
            since: kept_sizes(&query)?,
            headers: parse(query.value("headers").unwrap_or("needed"), "headers: it must be needed or all")?,
        },
        filter: query.filter.clone(),
        zone: query.zone,
        after: query.value("after").map(|index| parse(index, "after: it must be a record's number")).transpose()?,
        by: reading.viewer.name().map(str::to_owned),
        progress: Arc::new(move |done, all| running.report(done, all)),
    };
    Ok(attached(order.fill(&reading.reader).await?))
}

pub async fn incident(State(site): State<Site>, reading: Reading) -> Result<Response, Refusal> {
    let (system, zone) = (&reading.reader.head().name, reading.query(&[])?.zone);
    Ok(attached(incident_pack(&site.ledger, &reading.viewer, system, reading.index()?, zone).await?))
}

fn attached(download: Download) -> Response {
    let attachment = format!("attachment; filename=\"{}\"", download.file_name);
    let headers = [(CONTENT_TYPE, download.media_type.to_owned()), (CONTENT_DISPOSITION, attachment)];
    (headers, streamed(download.bytes)).into_response()
}

pub async fn handover(State(site): State<Site>, reading: Reading) -> Result<Response, Refusal> {
    let (query, system) = (reading.query(&["format"])?, &reading.reader.head().name);
    let form: Form = parse(query.value("format").unwrap_or("json"), &format!("format: {}", Form::KNOWN))?;
    let session = query.filter.session.as_ref().filter(|&id| query.filter == Extent::Session(id.clone()).filter());
    let session = session.ok_or_else(|| Refusal::new(400, "name a session, and no other filter"))?;
    let text = form.write(&[site.ledger.hand_over(&reading.viewer, system, session).await?]);
    let (media_type, end) =
        if form == Form::Markdown { ("text/markdown; charset=utf-8", "md") } else { ("application/json", "json") };
    let attachment = format!("attachment; filename=\"{system}-session-{form}.{end}\"");
    Ok(([(CONTENT_TYPE, media_type.to_owned()), (CONTENT_DISPOSITION, attachment)], text).into_response())
}

/// An error breaks the connection off, so that no client takes what came before it for the whole.
fn streamed(bytes: impl Stream<Item = Result<Vec<u8>, Error>> + Send + 'static) -> Body {
    Body::from_stream(bytes.inspect_err(|error| tracing::error!("an export was cut short: {error}")))
}

fn described(record: &Readable) -> Value {
    let state = |state: &PartState| match state {
        PartState::Absent(reason) => json!(reason),
        other => json!(other),
    };
    json!({
        "index": record.header.index,
        "kind": record.header.kind,
        "occurred": record.header.occurred,
        "recorded": record.header.recorded,
        "leaf_hash": record.leaf_hash,
        "removals": record.removals(),
        "outcome": record.outcome(),
        "facts": record.facts,
        "person": record.person,
        "summary": record.summary,
        "parts": record.parts.iter().map(|(name, part)| (name.clone(), state(part))).collect::<Value>(),
    })
}

fn parse<T: FromStr>(text: &str, problem: &str) -> Result<T, Refusal> {
    text.trim().parse().map_err(|_| Refusal::new(400, problem))
}
