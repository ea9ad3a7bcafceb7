//! Sets documents as PDF, one at a time.

use tokio::sync::Semaphore;
use whosent_document::Document;
use whosent_evidence::Timestamp;
use whosent_log::Error;

/// Setting a long report takes some hundred megabytes, so reports wait their turn.
static TYPESETTER: Semaphore = Semaphore::const_new(1);

pub async fn typeset(
    document: Document,
    made: Timestamp,
    checkpoint: Option<String>,
    keywords: Vec<String>,
) -> Result<Vec<u8>, Error> {
    let turn = TYPESETTER.acquire().await.map_err(Error::internal)?;
    // The turn ends with the work, which goes on even if the reader hangs up.
    let work = move || {
        let _turn = turn;
        whosent_report::pdf(&document, made, checkpoint.as_deref(), &keywords)
    };
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?.map_err(Error::internal)
}
