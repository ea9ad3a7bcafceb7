//! Reads a request's body within limits of size, time and memory.

use std::{sync::LazyLock, time::Duration};

use axum::body::{Body, HttpBody};
use futures::StreamExt;
use http::{HeaderMap, header::CONTENT_ENCODING};
use tokio::time::{Instant, timeout_at};
use whosent_log::{Budget, Share, Source};

use super::ApiError;

/// The memory of all the batches of events that are being read, parsed or recorded.
static ROOM_FOR_BATCHES: LazyLock<Budget> = LazyLock::new(|| Budget::new(400 << 20));
const BETWEEN_PIECES: Duration = Duration::from_secs(20);
const FOR_THE_WHOLE: Duration = Duration::from_secs(120);

/// A batch takes up its share of the room until that is dropped.
pub struct Batch {
    pub bytes: Vec<u8>,
    /// Whoever unpacks or parses the bytes has it grow first.
    pub room: Share,
}

/// A body that announces too many bytes is refused unread.
pub async fn read_body(headers: &HeaderMap, body: Body, limit: usize) -> Result<Vec<u8>, ApiError> {
    read(headers, body, limit, |_| Ok(())).await
}

/// Room is taken as bytes arrive, so announcing a large body takes none from others.
pub async fn read_batch(source: &Source, headers: &HeaderMap, body: Body, limit: usize) -> Result<Batch, ApiError> {
    let mut room = ROOM_FOR_BATCHES.share_for(source);
    // A growing buffer can have twice the size of its content.
    let bytes = read(headers, body, limit, |bytes| Ok(room.grow(2 * bytes)?)).await?;
    Ok(Batch { bytes, room })
}

async fn read(
    headers: &HeaderMap,
    body: Body,
    limit: usize,
    mut take_room: impl FnMut(usize) -> Result<(), ApiError>,
) -> Result<Vec<u8>, ApiError> {
    let size = if limit >> 20 > 0 { format!("{} MiB", limit >> 20) } else { format!("{} KiB", limit >> 10) };
    let too_large = || ApiError::new(413, format!("a request holds at most {size}"));
    if headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(ApiError::new(415, "send the body uncompressed"));
    }
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let mut pieces = body.into_data_stream();
    let deadline = Instant::now() + FOR_THE_WHOLE;
    let too_slow = |_| ApiError::new(408, "the body came too slowly");
    while let Some(piece) =
        timeout_at(deadline.min(Instant::now() + BETWEEN_PIECES), pieces.next()).await.map_err(too_slow)?
    {
        let piece = piece.map_err(|_| ApiError::new(400, "the body was cut short"))?;
        if bytes.len() + piece.len() > limit {
            return Err(too_large());
        }
        take_room(piece.len())?;
        bytes.extend_from_slice(&piece);
    }
    Ok(bytes)
}
