use axum::body::{Body, HttpBody};
use futures::StreamExt;
use http::{HeaderMap, header::CONTENT_ENCODING};

use super::Refusal;

/// A body that announces too many bytes is refused unread.
pub async fn read_body(headers: &HeaderMap, body: Body, limit: usize) -> Result<Vec<u8>, Refusal> {
    let size = if limit >> 20 > 0 { format!("{} MiB", limit >> 20) } else { format!("{} KiB", limit >> 10) };
    let too_large = || Refusal::new(413, format!("a request holds at most {size}"));
    if headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Refusal::new(415, "send the body uncompressed"));
    }
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let (mut bytes, mut pieces) = (Vec::new(), body.into_data_stream());
    while let Some(piece) = pieces.next().await {
        bytes.extend_from_slice(&piece.map_err(|_| Refusal::new(400, "the body was cut short"))?);
        if bytes.len() > limit {
            return Err(too_large());
        }
    }
    Ok(bytes)
}
