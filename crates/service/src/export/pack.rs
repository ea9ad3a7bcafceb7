//! Streams a pack. A ZIP's directory comes last, so one that breaks off does not open.

use std::{collections::BTreeMap, io::Write, sync::Arc};

use chrono_tz::Tz;
use futures::{StreamExt, TryStreamExt, stream};
use sha2::{Digest, Sha256};
use whosent_analysis::pack::{self, Manifest};
use whosent_evidence::{Hash, Period};
use whosent_governance::{BundleOptions, Export, incidents};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger};
use whosent_report::{Form, Language, Occasion};
use zip::ZipWriter;

use super::{
    Bytes, Download, ExportJob, VerifierPage, as_ocsf, whole,
    zip_buffer::{ZipBuffer, options},
};
use crate::{
    reports::{incident_file, occasion},
    typesetting::typeset,
};

type File = (&'static str, Bytes);

pub(super) fn report_pack(job: Arc<ExportJob>) -> Bytes {
    let export = job.export.clone();
    let period = job.export.filter().period;
    let verifier_page = job.request.verifier_page;
    let files = async_stream::try_stream! {
        yield (pack::BUNDLE, Arc::clone(&job).bundle().await?);
        yield (pack::CSV, Arc::clone(&job).csv());
        let report = job.report(Form::Pack).await?;
        let figures = serde_json::to_vec_pretty(&report.figures).map_err(Error::internal)?;
        let keywords = vec![pack::figures_keyword(&figures)];
        yield (pack::FIGURES, whole(figures));
        yield (pack::REPORT, whole(typeset(report.document(), report.occasion.issued, Some(report.occasion.note), keywords).await?));
    };
    zipped(export, Some(period), files.boxed(), verifier_page)
}

pub async fn incident_pack(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    index: u64,
    (zone, language): (Tz, Language),
    wants_text: bool,
    verifier_page: VerifierPage,
) -> Result<Download, Error> {
    let (export, incident) = incidents::export(ledger, by, system, index, wants_text).await?;
    let reader = export.reporting().reader();
    let occasion = Occasion {
        language,
        issued_to: by.name().map(Into::into),
        ..occasion(reader, Form::Pack, zone, export.time())
    };
    let file = incident_file(ledger, by, reader, occasion, (index, incident)).await?;
    let files = [
        (pack::BUNDLE, export.bundle(BundleOptions::default()).await?.boxed()),
        ("records.ocsf.jsonl", as_ocsf(export.records_after(None))),
        (
            "incident.pdf",
            whole(typeset(file.document(), file.occasion.issued, Some(file.occasion.note), Vec::new()).await?),
        ),
    ];
    let bytes = zipped(export, None, stream::iter(files.map(Ok)).boxed(), verifier_page);
    Ok(Download { file_name: format!("{system}-incident-{index}.zip"), media_type: "application/zip", bytes })
}

fn zipped(
    export: Export,
    period: Option<Period>,
    files: stream::BoxStream<'static, Result<File, Error>>,
    verifier_page: VerifierPage,
) -> Bytes {
    let mut files = files.chain(stream::iter([Ok(("verifier.html", whole(verifier_page().into())))]));
    let stream = async_stream::try_stream! {
        let buffer = ZipBuffer::default();
        let mut sent = Sha256::new();
        let mut digests = BTreeMap::new();
        let mut zip = ZipWriter::new_stream(buffer.clone());
        let options = options(export.time(), export.head().checkpoint.size);
        while let Some((name, mut bytes)) = files.try_next().await? {
            zip.start_file(name, options).map_err(Error::internal)?;
            let mut digest = Sha256::new();
            while let Some(piece) = bytes.try_next().await? {
                digest.update(&piece);
                zip.write_all(&piece).map_err(Error::internal)?;
                let piece = buffer.take();
                sent.update(&piece);
                yield piece;
            }
            digests.insert(name.to_owned(), Hash(digest.finalize().into()));
        }
        let whosent_evidence::Checkpoint { origin, size, root } = export.head().checkpoint.clone();
        let manifest = Manifest { pack: pack::VERSION.into(), log: origin, size, root, period, files: digests, later_keys: Vec::new() };
        let (manifest, signature) = export.sign_manifest(manifest)?;
        for (name, bytes) in [(pack::SIGNATURE, signature.into_bytes()), (pack::MANIFEST, manifest)] {
            zip.start_file(name, options).map_err(Error::internal)?;
            zip.write_all(&bytes).map_err(Error::internal)?;
        }
        zip.finish().map_err(Error::internal)?;
        let end = buffer.take();
        sent.update(&end);
        export.issue(Hash(sent.finalize().into())).await?;
        yield end;
    };
    stream.boxed()
}
