//! What a source or an agent asks with its key or token: `POST /v1/events`, `GET /v1/messages` and `/v1/source`.

use std::collections::BTreeMap;

use axum::{
    Json,
    body::Body,
    extract::{Query, State, rejection::QueryRejection},
};
use http::{HeaderMap, StatusCode, header::USER_AGENT};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_analysis::event::Event;
use whosent_evidence::{Person, json::Size};
use whosent_governance::{Delivery, inbox};
use whosent_identity::{Admitted, machines, sources};
use whosent_log::{
    Capture, Error, MAX_BODY_BYTES, Share, Source,
    ingest::{self, unread},
    parse_events,
};
use whosent_service::{
    AppState,
    http::{ApiError, Batch, bearer, read_batch, read_body},
};

/// Handing so little to another thread takes longer than parsing it.
const PARSED_IN_PLACE_BYTES: usize = 16 << 10;
/// About what an event takes on its way into the log, beside its content.
const BYTES_PER_EVENT: usize = 4 << 10;
const MAX_COUNTS_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    #[serde(default)]
    signed: bool,
    #[serde(default)]
    capture: Capture,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Since {
    #[serde(default)]
    after: u64,
    session: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Receipts {
    receipts: Vec<Receipt>,
}

#[derive(Serialize, ToSchema)]
struct Receipt {
    id: Option<String>,
    index: u64,
    duplicate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    header: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Owner {
    system: String,
    person: Option<Person>,
}

#[derive(Serialize, ToSchema)]
pub struct Messages {
    messages: Vec<Message>,
}

#[derive(Serialize, ToSchema)]
struct Message {
    index: u64,
    ciphertext: String,
}

/// Record events: one, an array of them, or JSON Lines
#[utoipa::path(
    post, path = "/v1/events", operation_id = "record_events",
    params(
        ("signed" = Option<bool>, Query, description = "Whether each receipt has its signed header"),
        ("capture" = Option<String>, Query, pattern = "^(events|hook|import)$")
    ),
    request_body = Vec<Event>,
    responses((status = 200, description = "All are on disk", body = Receipts))
)]
pub async fn record(
    State(state): State<AppState>,
    options: Result<Query<Options>, QueryRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Receipts>, ApiError> {
    let sender = Sender::with(&state, bearer(&headers)?).await?;
    let Query(Options { signed, capture }) = options.map_err(|_| {
        ApiError::new(400, "the parameters are signed, which is true or false, and capture, which is hook or import")
    })?;
    let batch = read_batch(&sender.source(), &headers, body, MAX_BODY_BYTES).await?;
    // The batch keeps its room until its events are stored.
    let (events, _room) = match batch.bytes.len() <= PARSED_IN_PLACE_BYTES {
        true => parse(batch)?,
        false => tokio::task::spawn_blocking(move || parse(batch)).await.map_err(Error::internal)??,
    };
    let source = sender.source_of(&state, &events).await?.capturing(capture)?;
    if capture == Capture::Hook {
        let client = headers.get(USER_AGENT).and_then(|client| client.to_str().ok());
        machines::note_contact(&state.ledger, &source, client.unwrap_or_default()).await?;
    }
    let receipts = ingest::record(&state.ledger, &source, events).await?.into_iter().map(|receipt| Receipt {
        id: receipt.id,
        index: receipt.index,
        duplicate: receipt.duplicate,
        header: signed.then(|| receipt.signed.header()),
        signature: signed.then(|| receipt.signed.signature()),
        warnings: receipt.warnings,
    });
    Ok(Json(Receipts { receipts: receipts.collect() }))
}

fn parse(Batch { bytes, mut room }: Batch) -> Result<(Vec<Event>, Share), ApiError> {
    let size = Size::of(&bytes);
    if !size.is_within(Size::LIMIT) {
        let Size { objects, values, .. } = Size::LIMIT;
        return Err(ApiError::new(413, format!("a request holds at most {objects} JSON objects and {values} values")));
    }
    room.grow(size.in_memory())?;
    let events = parse_events(&bytes)?;
    room.grow(events.len() * BYTES_PER_EVENT)?;
    Ok((events, room))
}

/// Fetch the sealed messages to the token's agent
#[utoipa::path(
    get, path = "/v1/messages",
    params(("after" = Option<u64>, Query), ("session" = Option<String>, Query)),
    responses((status = 200, description = "The oldest first", body = Messages))
)]
pub async fn messages(
    State(state): State<AppState>,
    since: Result<Query<Since>, QueryRejection>,
    headers: HeaderMap,
) -> Result<Json<Messages>, ApiError> {
    let Sender::Token(holder) = Sender::with(&state, bearer(&headers)?).await? else {
        return Err(ApiError::new(403, "only an agent's own token fetches its messages"));
    };
    let Query(since) =
        since.map_err(|_| ApiError::new(400, "the parameters are after, which is a record's index, and session"))?;
    let inbox =
        inbox::fetch(&state.ledger, &holder.delegation, since.session.as_deref(), since.after).await?.into_iter();
    Ok(Json(Messages { messages: inbox.map(|Delivery { index, ciphertext }| Message { index, ciphertext }).collect() }))
}

/// Say whose ingest key this is
#[utoipa::path(
    get, path = "/v1/source",
    responses((status = 200, description = "Its system and person", body = Owner))
)]
pub async fn owner(State(state): State<AppState>, headers: HeaderMap) -> Result<Json<Owner>, ApiError> {
    let source = sources::for_key(&state.ledger, bearer(&headers)?).await?;
    Ok(Json(Owner { system: source.system().into(), person: source.person().cloned() }))
}

/// Count what an import could not read, by a label for each kind
#[utoipa::path(
    post, path = "/v1/source/unread",
    request_body = BTreeMap<String, u64>,
    responses((status = 204, description = "The source's page shows it"))
)]
pub async fn unread(State(state): State<AppState>, headers: HeaderMap, body: Body) -> Result<StatusCode, ApiError> {
    let source = sources::for_key(&state.ledger, bearer(&headers)?).await?.capturing(Capture::Import)?;
    let counts: BTreeMap<String, u64> = serde_json::from_slice(&read_body(&headers, body, MAX_COUNTS_BYTES).await?)
        .map_err(|_| ApiError::new(400, "the body must be an object with a count for each label"))?;
    unread::count(&state.ledger, &source, &counts).await?;
    Ok(StatusCode::NO_CONTENT)
}

enum Sender {
    Key(Source),
    Token(Admitted),
}

impl Sender {
    /// An ingest key has no full stop in it, and a token has two.
    async fn with(state: &AppState, secret: &str) -> Result<Self, ApiError> {
        Ok(match secret.contains('.') {
            true => Self::Token(state.authority.admit(secret, None, None).await?),
            false => Self::Key(sources::for_key(&state.ledger, secret).await?),
        })
    }

    /// Before it is known which directive its events come under.
    fn source(&self) -> Source {
        match self {
            Self::Key(source) => source.clone(),
            Self::Token(caller) => Source::holder_of(caller.delegation.clone()),
        }
    }

    async fn source_of(self, state: &AppState, events: &[Event]) -> Result<Source, ApiError> {
        Ok(match (self, events.iter().find(|event| event.tool.is_some())) {
            (Self::Key(source), _) => source,
            (Self::Token(caller), Some(call)) => {
                Source::holder_of(state.authority.delegation_for(&caller, (call, None)).await?)
            }
            (Self::Token(caller), None) => Source::holder_of(caller.delegation),
        })
    }
}
