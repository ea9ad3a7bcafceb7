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
use tokio::sync::Semaphore;
use whosent_governance::{
    BundleOptions, ExportFormat, Extent, TextOf, handover, opening,
    read::{access, texts},
};
use whosent_log::Error;
use whosent_service::{
    AppState, Query,
    export::{Download, ExportRequest, incident_pack, inventory_pdf, prepared_report},
    hand_in::Edition,
    http::ApiError,
};
use whosent_transcripts::handover::Form;

use super::{
    answers::{Record, Records, Systems},
    api::Filters,
    caller::{Caller, Reading},
};

pub(super) const DEFAULT_LIMIT: u64 = 100;
const MAX_KEPT: usize = 256;
const JSON_LINES: &str = "application/jsonl";

/// A hand-over has its whole session in memory, so they wait their turn.
static HAND_OVERS: Semaphore = Semaphore::const_new(1);

/// List the systems that the caller may read
#[utoipa::path(
    get, path = "/v1/systems",
    responses((status = 200, description = "By name", body = Systems))
)]
pub async fn list(State(state): State<AppState>, Caller(viewer): Caller) -> Result<Json<Systems>, ApiError> {
    Ok(Json(Systems { systems: access::readers(&state.ledger, &viewer).await?.iter().map(Into::into).collect() }))
}

/// List records
#[utoipa::path(
    get, path = "/v1/systems/{system}/records",
    params(
        ("system" = String, Path),
        Filters,
        ("limit" = Option<u64>, Query, minimum = 1, maximum = 1000),
        ("cursor" = Option<String>, Query),
        ("text" = Option<String>, Query, pattern = "^include$", description = "Also the free text that is read only on record")
    ),
    responses((status = 200, description = "Newest first, by the time they occurred", body = Records))
)]
pub async fn records(reading: Reading) -> Result<Json<Records>, ApiError> {
    let query = reading.query(&["limit", "cursor", "text"])?;
    let limit = query.value("limit").map(|limit| parse(limit, "limit: it must be a number")).transpose()?;
    let cursor = query.value("cursor").map(str::parse).transpose()?;
    let limit = limit.unwrap_or(DEFAULT_LIMIT);
    let page = match query.wants_text()? {
        true => reading.reader.list_with_text(&query.filter, cursor, limit).await?,
        false => reading.reader.list(&query.filter, cursor, limit).await?,
    };
    let records = page.records.into_iter().map(Into::into).collect();
    Ok(Json(Records { records, next: page.next.map(|cursor| cursor.to_string()) }))
}

/// Read one record
///
/// With the guarded parts if the caller holds a grant for it, which puts the read on record.
#[utoipa::path(
    get, path = "/v1/systems/{system}/records/{index}",
    params(
        ("system" = String, Path),
        ("index" = u64, Path),
        ("text" = Option<String>, Query, pattern = "^include$", description = "Also the free text that is read only on record")
    ),
    responses((status = 200, description = "As much as the caller may read", body = Record))
)]
pub async fn record(State(state): State<AppState>, mut reading: Reading) -> Result<Json<Record>, ApiError> {
    if reading.query(&["text"])?.wants_text()? {
        let system = &reading.reader.head().name;
        texts::open_text(&state.ledger, &reading.viewer, system, TextOf::Record(reading.index()?)).await?;
        reading.reader = access::reader(&state.ledger, &reading.viewer, system).await?;
    }
    let record = reading.reader.record(reading.index()?).await?;
    let system = &reading.reader.head().name;
    let grant = opening::grant_for(&state.ledger, &reading.viewer, system, &record).await?;
    let mut answer = Record::from(record);
    if grant.is_some() {
        answer.add_guarded(opening::open_record(&state.ledger, &reading.viewer, system, reading.index()?).await?);
    }
    Ok(Json(answer))
}

/// Prove one record, and what led to it
#[utoipa::path(
    get, path = "/v1/systems/{system}/records/{index}/proof",
    params(("system" = String, Path), ("index" = u64, Path)),
    responses((status = 200, description = "A bundle", content_type = "application/jsonl"))
)]
pub async fn proof(reading: Reading) -> Result<Response, ApiError> {
    let trail = reading.reader.trail(reading.index()?).await?;
    Ok(([(CONTENT_TYPE, JSON_LINES)], reading.reader.proof(&trail).await?).into_response())
}

/// Fetch every signed header, and no part
#[utoipa::path(
    get, path = "/v1/systems/{system}/headers",
    params(("system" = String, Path)),
    responses((status = 200, description = "A bundle", content_type = "application/jsonl"))
)]
pub async fn headers(reading: Reading) -> Response {
    ([(CONTENT_TYPE, JSON_LINES)], streamed(reading.reader.headers())).into_response()
}

/// Fetch the newest checkpoint
#[utoipa::path(
    get, path = "/v1/systems/{system}/checkpoint",
    params(("system" = String, Path)),
    responses((status = 200, description = "A signed note", body = String))
)]
pub async fn checkpoint(reading: Reading) -> String {
    reading.reader.head().note.clone()
}

/// Prove that the log extends earlier checkpoints
#[utoipa::path(
    get, path = "/v1/systems/{system}/consistency",
    params(
        ("system" = String, Path),
        ("since" = Option<Vec<u64>>, Query, max_items = 256, description = "The sizes of checkpoints that you kept")
    ),
    responses((status = 200, description = "A bundle", content_type = "application/jsonl"))
)]
pub async fn consistency(reading: Reading) -> Result<Response, ApiError> {
    let outline = reading.reader.outline(kept_sizes(&reading.query(&["since"])?)?).await?;
    Ok(([(CONTENT_TYPE, JSON_LINES)], outline).into_response())
}

fn kept_sizes(query: &Query) -> Result<Vec<u64>, ApiError> {
    if query.values("since").count() > MAX_KEPT {
        return Err(ApiError::new(400, format!("since: name at most {MAX_KEPT} sizes")));
    }
    query.values("since").map(|size| parse(size, "since: it must be the size of a checkpoint")).collect()
}

/// Export records, which is itself recorded
#[utoipa::path(
    get, path = "/v1/systems/{system}/export",
    params(
        ("system" = String, Path),
        Filters,
        ("format" = String, Query, pattern = "^(csv|pdf|bundle|pack|ocsf)$"),
        ("headers" = Option<String>, Query, pattern = "^(needed|all)$"),
        ("text" = Option<String>, Query, pattern = "^include$", description = "Also the free text that is read only on record"),
        ("lang" = Option<String>, Query, description = "The report's language, such as en, de or fr"),
        ("names" = Option<String>, Query, pattern = "^include$", description = "Also the report's annex of names"),
        ("authority" = Option<String>, Query, description = "The authority that asked for it. It needs case and article"),
        ("case" = Option<String>, Query, description = "That authority's case number"),
        ("article" = Option<String>, Query, pattern = "^(21|74)$"),
        ("after" = Option<u64>, Query, description = "For ocsf, the last record that you have"),
        ("since" = Option<Vec<u64>>, Query, max_items = 256, description = "The sizes of checkpoints that you kept")
    ),
    responses(
        (status = 200, description = "It breaks off if it fails", content(("text/csv"), ("application/pdf"), ("application/jsonl"), ("application/zip")))
    )
)]
pub async fn export(State(state): State<AppState>, reading: Reading) -> Result<Response, ApiError> {
    let query = reading.query(&[
        "format",
        "since",
        "headers",
        "after",
        "text",
        "lang",
        "names",
        "authority",
        "case",
        "article",
    ])?;
    let running = state.exports.begin(&reading.viewer);
    let request = ExportRequest {
        format: parse(query.value("format").unwrap_or_default(), &format!("format: {}", ExportFormat::KNOWN))?,
        bundle: BundleOptions {
            since: kept_sizes(&query)?,
            headers: parse(query.value("headers").unwrap_or("needed"), "headers: it must be needed or all")?,
        },
        filter: query.filter.clone(),
        zone: query.zone,
        after: query.value("after").map(|index| parse(index, "after: it must be a record's number")).transpose()?,
        extras: query.extras()?,
        language: query.language()?,
        by: reading.viewer.name().map(str::to_owned),
        progress: Arc::new(move |done, all| running.report(done, all)),
        verifier_page: crate::offline::page,
    };
    Ok(attached(request.run(&reading.reader).await?))
}

/// Fetch a prepared report, which is itself recorded
#[utoipa::path(
    get, path = "/v1/systems/{system}/reports/{index}",
    params(
        ("system" = String, Path),
        ("index" = u64, Path),
        ("lang" = Option<String>, Query, description = "The report's language, such as en, de or fr"),
        ("names" = Option<String>, Query, pattern = "^include$", description = "Also the report's annex of names"),
        ("authority" = Option<String>, Query, description = "The authority that asked for it. It needs case and article"),
        ("case" = Option<String>, Query, description = "That authority's case number"),
        ("article" = Option<String>, Query, pattern = "^(21|74)$"),
        ("again" = Option<bool>, Query, description = "Make it from its checkpoint, even if its file is kept")
    ),
    responses((status = 200, description = "The issued file, or a draft", content_type = "application/pdf"))
)]
pub async fn report(reading: Reading) -> Result<Response, ApiError> {
    let query = reading.query(&["lang", "names", "authority", "case", "article", "again"])?;
    let is_made_again = parse(query.value("again").unwrap_or("false"), "again: it must be true or false")?;
    let edition = Edition { language: query.language()?, extras: query.extras()?, is_made_again };
    Ok(attached(prepared_report(&reading.reader, reading.index()?, &edition).await?))
}

/// Export an incident file
#[utoipa::path(
    get, path = "/v1/systems/{system}/incidents/{index}/export",
    params(
        ("system" = String, Path),
        ("index" = u64, Path),
        ("zone" = Option<String>, Query),
        ("lang" = Option<String>, Query, description = "The PDF's language, such as en, de or fr"),
        ("text" = Option<String>, Query, pattern = "^include$", description = "Also the free text that is read only on record")
    ),
    responses((status = 200, description = "A pack", content_type = "application/zip"))
)]
pub async fn incident(State(state): State<AppState>, reading: Reading) -> Result<Response, ApiError> {
    let system = &reading.reader.head().name;
    let query = reading.query(&["text", "lang"])?;
    let style = (query.zone, query.language()?.unwrap_or_default());
    let pack = incident_pack(
        &state.ledger,
        &reading.viewer,
        system,
        reading.index()?,
        style,
        query.wants_text()?,
        crate::offline::page,
    );
    Ok(attached(pack.await?))
}

/// Fetch the list of what the system keeps about people
#[utoipa::path(
    get, path = "/v1/systems/{system}/data-inventory",
    params(("system" = String, Path)),
    responses((status = 200, description = "Each field with its purpose, readers and period", content_type = "application/pdf"))
)]
pub async fn inventory(State(state): State<AppState>, reading: Reading) -> Result<Response, ApiError> {
    Ok(attached(inventory_pdf(&state.ledger, &reading.viewer, &reading.reader.head().name).await?))
}

pub(super) fn attached(download: Download) -> Response {
    let attachment = format!("attachment; filename=\"{}\"", download.file_name);
    let headers = [(CONTENT_TYPE, download.media_type.to_owned()), (CONTENT_DISPOSITION, attachment)];
    (headers, streamed(download.bytes)).into_response()
}

/// Export a session in a form that needs no provider
#[utoipa::path(
    get, path = "/v1/systems/{system}/handover",
    params(
        ("system" = String, Path),
        ("session" = String, Query),
        ("format" = Option<String>, Query, pattern = "^(json|markdown|chat|anthropic)$")
    ),
    responses((status = 200, description = "The transcript", content(("application/json"), ("text/markdown"))))
)]
pub async fn handover(State(state): State<AppState>, reading: Reading) -> Result<Response, ApiError> {
    let query = reading.query(&["format"])?;
    let system = &reading.reader.head().name;
    let form: Form = parse(query.value("format").unwrap_or("json"), &format!("format: {}", Form::KNOWN))?;
    let session = query.filter.session.as_ref().filter(|&id| query.filter == Extent::Session(id.clone()).filter());
    let session = session.ok_or_else(|| ApiError::new(400, "name a session, and no other filter"))?;
    let _turn = HAND_OVERS.acquire().await.map_err(Error::internal)?;
    let text = form.write(&[handover::hand_over(&state.ledger, &reading.viewer, system, session).await?]);
    let (media_type, end) =
        if form == Form::Markdown { ("text/markdown; charset=utf-8", "md") } else { ("application/json", "json") };
    let attachment = format!("attachment; filename=\"{system}-session-{form}.{end}\"");
    Ok(([(CONTENT_TYPE, media_type.to_owned()), (CONTENT_DISPOSITION, attachment)], text).into_response())
}

/// An error breaks the connection off, so that no client takes what came before it for the whole.
fn streamed(bytes: impl Stream<Item = Result<Vec<u8>, Error>> + Send + 'static) -> Body {
    Body::from_stream(bytes.inspect_err(|error| tracing::error!("an export was cut short: {error}")))
}

fn parse<T: FromStr>(text: &str, problem: &str) -> Result<T, ApiError> {
    text.trim().parse().map_err(|_| ApiError::new(400, problem))
}
