//! Tells a sender what of its export was not understood.

use prost::Message;
use whosent_transcripts::Unread;

#[derive(Message)]
struct Answer {
    #[prost(message, optional, tag = "1")]
    partial_success: Option<PartialSuccess>,
}

#[derive(Message)]
struct PartialSuccess {
    #[prost(uint64, tag = "1")]
    rejected: u64,
    #[prost(string, tag = "2")]
    error_message: String,
}

/// An empty message says that all was understood.
pub(super) fn in_protobuf(unread: &Unread) -> Vec<u8> {
    let partial = || PartialSuccess { rejected: unread.total(), error_message: explanation(unread) };
    Answer { partial_success: (unread.total() > 0).then(partial) }.encode_to_vec()
}

/// For the sender's log.
pub(super) fn explanation(unread: &Unread) -> String {
    format!("Whosent did not understand, and so did not record: {unread}")
}
