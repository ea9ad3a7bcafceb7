//! What a data subject is sent, and the inventory that says what is kept about them.

use std::io::Write;

use chrono_tz::Tz;
use futures::{StreamExt, TryStreamExt};
use whosent_evidence::Facts;
use whosent_governance::{CopiedRecord, inventory, requests};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger};
use whosent_report::{csv_time, plain_csv};
use zip::ZipWriter;

use super::{
    Download, whole,
    zip_buffer::{ZipBuffer, options},
};
use crate::{inventory::inventory_document, letter::letter, typesetting::typeset};

const COLUMNS: &str =
    "system,record,time,kind,your_part,session,agents,tool,resource,model,outcome,text,detail,corrections,remark";
const PDF: &str = "application/pdf";

pub async fn inventory_pdf(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Download, Error> {
    let inventory = inventory::of_system(ledger, by, system).await?;
    let pdf = typeset(inventory_document(&inventory), inventory.made, None, Vec::new()).await?;
    Ok(Download { file_name: format!("{system}-data-inventory.pdf"), media_type: PDF, bytes: whole(pdf) })
}

pub async fn letter_pdf(ledger: &Ledger, by: &Viewer, number: u64) -> Result<Download, Error> {
    let reply = requests::reply(ledger, by, number).await?;
    let pdf = typeset(letter(&reply), reply.made, None, Vec::new()).await?;
    Ok(Download { file_name: format!("request-{number}-reply.pdf"), media_type: PDF, bytes: whole(pdf) })
}

/// A ZIP's directory comes last, so one that breaks off does not open.
pub async fn letter_with_copy(ledger: &Ledger, by: &Viewer, number: u64, zone: Tz) -> Result<Download, Error> {
    let copies = requests::copy(ledger, by, number).await?;
    let reply = requests::reply(ledger, by, number).await?;
    let pdf = typeset(letter(&reply), reply.made, None, Vec::new()).await?;
    let options = options(reply.made, reply.systems.iter().map(|(person, _)| person.records).sum());
    let bytes = async_stream::try_stream! {
        let buffer = ZipBuffer::default();
        let mut zip = ZipWriter::new_stream(buffer.clone());
        zip.start_file("letter.pdf", options).map_err(Error::internal)?;
        zip.write_all(&pdf).map_err(Error::internal)?;
        zip.start_file("records.csv", options).map_err(Error::internal)?;
        zip.write_all(format!("\u{feff}{COLUMNS}\r\n").as_bytes()).map_err(Error::internal)?;
        for copy in copies {
            let log = copy.log().to_owned();
            let mut batches = copy.records().boxed();
            while let Some(batch) = batches.try_next().await? {
                let rows = plain_csv(batch.into_iter().map(|copied| row(&log, copied, zone))).map_err(Error::internal)?;
                zip.write_all(&rows).map_err(Error::internal)?;
                yield buffer.take();
            }
        }
        zip.finish().map_err(Error::internal)?;
        yield buffer.take();
    };
    Ok(Download {
        file_name: format!("request-{number}-reply.zip"),
        media_type: "application/zip",
        bytes: bytes.boxed(),
    })
}

fn row(log: &str, CopiedRecord { record, is_sender, detail, is_about_others }: CopiedRecord, zone: Tz) -> [String; 15] {
    let Facts { session, agents, tool, resource, model, outcome, .. } = record.facts.unwrap_or_default();
    [
        log.into(),
        record.header.index.to_string(),
        csv_time(record.header.occurred, zone),
        record.header.kind,
        if is_sender { "It was done in your name" } else { "It is about you" }.into(),
        session.unwrap_or_default(),
        agents.join(" > "),
        tool.unwrap_or_default(),
        resource.unwrap_or_default(),
        model.unwrap_or_default(),
        outcome.unwrap_or_default(),
        record.summary.map(|summary| summary.text).unwrap_or_default(),
        detail.unwrap_or_default(),
        record.corrections.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
        if is_about_others { "Its text and detail are left out, since it is about other people." } else { "" }.into(),
    ]
}
