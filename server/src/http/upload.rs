//! `POST /v1/systems/{system}/import`: transcripts as `multipart/form-data`, with an optional field `person`.

use std::{collections::BTreeMap, path::PathBuf};

use axum::{
    Json,
    body::Body,
    extract::{Path, State, rejection::PathRejection},
};
use http::{HeaderMap, header::CONTENT_TYPE};
use multer::{Constraints, Field, Multipart, SizeLimit};
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use utoipa::ToSchema;
use whosent_identity::sources;
use whosent_log::{Error, WorkFolder};
use whosent_service::{AppState, http::ApiError};
use whosent_transcripts::{Options, Plan, crumb::Trust};

use super::caller::Caller;
use crate::import::Destination;

const MAX_UPLOAD_BYTES: u64 = 2 << 30;
const MAX_FILES: usize = 10_000;
const MAX_PERSON_BYTES: u64 = 1 << 10;
const MAX_NAME_LETTERS: usize = 200;

/// The files are deleted with it.
struct Upload {
    folder: WorkFolder,
    /// The sender's folders are kept apart under numbers, since a file is read with those beside it.
    folders: BTreeMap<String, usize>,
    /// Each stored file's name as it was sent.
    names: BTreeMap<PathBuf, String>,
}

#[derive(Serialize, ToSchema)]
pub struct Imported {
    summary: String,
    /// By kind.
    added: BTreeMap<String, u64>,
    /// How many were on record already.
    known: u64,
    warnings: Vec<String>,
}

/// Import transcripts
#[utoipa::path(
    post, path = "/v1/systems/{system}/import",
    params(("system" = String, Path)),
    request_body(
        description = "Files under any names, and an optional field `person`",
        content((Object = "multipart/form-data"))
    ),
    responses((status = 200, description = "They are on disk", body = Imported))
)]
pub async fn import(
    State(state): State<AppState>,
    Caller(by): Caller,
    system: Result<Path<String>, PathRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Imported>, ApiError> {
    let Path(system) = system.map_err(|rejection| ApiError::new(400, rejection.body_text()))?;
    by.require_importer(&system)?;
    let boundary = headers.get(CONTENT_TYPE).and_then(|named| multer::parse_boundary(named.to_str().ok()?).ok());
    let boundary = boundary.ok_or_else(|| ApiError::new(415, "send the files as multipart/form-data"))?;
    let limits = SizeLimit::new().whole_stream(MAX_UPLOAD_BYTES).for_field("person", MAX_PERSON_BYTES);
    let mut fields =
        Multipart::with_constraints(body.into_data_stream(), boundary, Constraints::new().size_limit(limits));
    let mut upload =
        Upload { folder: WorkFolder::new_in(&std::env::temp_dir())?, folders: BTreeMap::new(), names: BTreeMap::new() };
    let mut person = None;
    while let Some(field) = fields.next_field().await.map_err(malformed)? {
        match field.file_name().map(str::to_owned) {
            Some(name) if !name.is_empty() => upload.store(name, field).await?,
            None if field.name() == Some("person") => {
                person = Some(field.text().await.map_err(malformed)?.trim().to_owned())
            }
            _ => {}
        }
    }
    let person = person.filter(|subject| !subject.is_empty());
    let root = upload.folder.path().to_owned();
    let plan = tokio::task::spawn_blocking(move || Plan::find(&[root])).await.map_err(internal)?.map_err(internal)?;
    let source = sources::for_import(&state.ledger, &by, &system, person.as_deref()).await?;
    let destination = Destination::Here(state.ledger.clone(), source.into());
    let options = Options { person, for_the_record: Some(Trust::default()) };
    let imported = destination.import(plan, options, &indicatif::ProgressBar::hidden()).await;
    let mut imported = imported.map_err(|error| error.downcast::<Error>().map_or_else(internal, ApiError::from))?;
    let report = &mut imported.report;
    for path in
        report.files.iter_mut().map(|file| &mut file.path).chain(report.skipped.iter_mut().map(|file| &mut file.path))
    {
        *path = upload.names.get(&PathBuf::from(&path)).cloned().unwrap_or_default();
    }
    let warnings = imported.warnings();
    imported.require_success().map_err(|error| {
        ApiError::new(
            400,
            [error.to_string()].iter().chain(warnings.iter().take(5)).cloned().collect::<Vec<_>>().join("; "),
        )
    })?;
    Ok(Json(Imported { summary: imported.summary(), added: imported.added_by_kind, known: imported.known, warnings }))
}

impl Upload {
    async fn store(&mut self, sent_as: String, mut field: Field<'_>) -> Result<(), ApiError> {
        if self.names.len() >= MAX_FILES {
            return Err(ApiError::new(413, "an upload has at most 10,000 files"));
        }
        let (folder, name) = sent_as.rsplit_once(['/', '\\']).unwrap_or(("", &sent_as));
        let plain = |letter: char| if letter.is_ascii_alphanumeric() || "-.".contains(letter) { letter } else { '_' };
        let name: String = name.trim_start_matches('.').chars().map(plain).take(MAX_NAME_LETTERS).collect();
        let next = self.folders.len();
        let folder = self.folder.path().join(self.folders.entry(folder.into()).or_insert(next).to_string());
        let is_free = !name.is_empty() && !self.names.contains_key(&folder.join(&name));
        let path = folder.join(if is_free { name } else { format!("~{}-{name}", self.names.len()) });
        tokio::fs::create_dir_all(folder).await.map_err(internal)?;
        let mut file = tokio::fs::File::create(&path).await.map_err(internal)?;
        while let Some(bytes) = field.chunk().await.map_err(malformed)? {
            file.write_all(&bytes).await.map_err(internal)?;
        }
        self.names.insert(path, sent_as);
        file.flush().await.map_err(internal)
    }
}

fn malformed(error: multer::Error) -> ApiError {
    match error {
        multer::Error::StreamSizeExceeded { .. } => ApiError::new(413, "an upload has at most 2 GiB"),
        other => ApiError::new(400, format!("the upload cannot be read: {other}")),
    }
}

fn internal(cause: impl ToString) -> ApiError {
    Error::Internal(cause.to_string()).into()
}
