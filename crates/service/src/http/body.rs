//! Reads a request's body within limits of size, time and memory.

use std::{ops::Deref, time::Duration};

use axum::body::{Body, HttpBody};
use futures::StreamExt;
use http::{HeaderMap, header::CONTENT_ENCODING};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, timeout_at},
};

use super::ApiError;

/// For all the batches of events that are being read or recorded.
static ROOM_FOR_BATCHES: Semaphore = Semaphore::const_new(48 << 20);
const BETWEEN_PIECES: Duration = Duration::from_secs(20);
const FOR_THE_WHOLE: Duration = Duration::from_secs(120);

/// A batch takes up its share of the room until it is dropped.
pub struct Batch {
    bytes: Vec<u8>,
    _room: Option<SemaphorePermit<'static>>,
}

/// A body that announces too many bytes is refused unread.
pub async fn read_body(headers: &HeaderMap, body: Body, limit: usize) -> Result<Vec<u8>, ApiError> {
    read(headers, body, limit, |_| Ok(())).await
}

/// Room is taken as bytes arrive, so announcing a large body takes none from others.
pub async fn read_batch(headers: &HeaderMap, body: Body, limit: usize) -> Result<Batch, ApiError> {
    let mut room: Option<SemaphorePermit> = None;
    let take_room = |bytes: usize| {
        let taken = ROOM_FOR_BATCHES
            .try_acquire_many(bytes.try_into().unwrap_or(u32::MAX))
            .map_err(|_| whosent_log::Error::Busy)?;
        match &mut room {
            Some(held) => SemaphorePermit::merge(held, taken),
            None => room = Some(taken),
        }
        Ok(())
    };
    Ok(Batch { bytes: read(headers, body, limit, take_room).await?, _room: room })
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

impl Deref for Batch {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
