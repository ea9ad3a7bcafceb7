//! Runs Typst in a world that holds the template, the data and the fonts, and can reach nothing else.

use std::sync::LazyLock;

use chrono::{Datelike, Timelike};
use typst::{
    Library, LibraryExt, World,
    diag::{FileError, FileResult, SourceDiagnostic},
    foundations::{Bytes, Datetime, Duration, Smart},
    syntax::{FileId, RootedPath, Source, VirtualPath, VirtualRoot},
    text::{Font, FontBook},
    utils::LazyHash,
};
use typst_layout::PagedDocument;
use typst_pdf::{PdfOptions, PdfStandard, PdfStandards};
use whosent_evidence::Timestamp;

use crate::Error;

static LIBRARY: LazyLock<LazyHash<Library>> = LazyLock::new(|| LazyHash::new(Library::default()));

struct ClosedWorld {
    report: Source,
    theme: Source,
    files: [(FileId, Bytes); 2],
    book: LazyHash<FontBook>,
    fonts: Vec<Font>,
}

pub(super) fn typeset(issued: Timestamp, checkpoint: &str, data: String, fonts: Vec<Font>) -> Result<Vec<u8>, Error> {
    let world = ClosedWorld {
        report: Source::new(file_id("document.typ")?, include_str!("document.typ").into()),
        theme: Source::new(file_id("theme.typ")?, include_str!("theme.typ").into()),
        files: [
            (file_id("data.json")?, Bytes::from_string(data)),
            (file_id("checkpoint.txt")?, Bytes::from_string(checkpoint.to_owned())),
        ],
        book: LazyHash::new(FontBook::from_fonts(&fonts)),
        fonts,
    };
    let options = PdfOptions {
        creator: Smart::Custom(Some(format!("Whosent {}", env!("CARGO_PKG_VERSION")))),
        timestamp: datetime(issued).map(typst_pdf::Timestamp::new_utc),
        // The one part of PDF/A that lets the checkpoint be attached.
        standards: PdfStandards::new(&[PdfStandard::A_3b]).map_err(|error| Error::Pdf(error.message().to_string()))?,
        ..PdfOptions::default()
    };
    let pdf = typst::compile::<PagedDocument>(&world).output.and_then(|document| typst_pdf::pdf(&document, &options));
    // Typst's cache is global. Left alone, it would keep every report of a server's life in memory.
    typst::comemo::evict(0);
    pdf.map_err(|problems| failure(&problems))
}

fn file_id(name: &str) -> Result<FileId, Error> {
    let path = VirtualPath::new(name).map_err(|error| Error::Pdf(format!("{name}: {error:?}")))?;
    Ok(RootedPath::new(VirtualRoot::Project, path).intern())
}

fn datetime(time: Timestamp) -> Option<Datetime> {
    let time = time.utc();
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|field| u8::try_from(field).ok());
    Datetime::from_ymd_hms(time.year(), month?, day?, hour?, minute?, second?)
}

fn failure(problems: &[SourceDiagnostic]) -> Error {
    Error::Pdf(problems.iter().map(|problem| problem.message.as_str()).collect::<Vec<_>>().join("; "))
}

impl World for ClosedWorld {
    fn library(&self) -> &LazyHash<Library> {
        &LIBRARY
    }

    fn book(&self) -> &LazyHash<FontBook> {
        &self.book
    }

    fn main(&self) -> FileId {
        self.report.id()
    }

    fn source(&self, id: FileId) -> FileResult<Source> {
        [&self.report, &self.theme].into_iter().find(|source| source.id() == id).cloned().ok_or(FileError::AccessDenied)
    }

    fn file(&self, id: FileId) -> FileResult<Bytes> {
        self.files.iter().find(|(file, _)| *file == id).map(|(_, bytes)| bytes.clone()).ok_or(FileError::AccessDenied)
    }

    fn font(&self, index: usize) -> Option<Font> {
        self.fonts.get(index).cloned()
    }

    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        None
    }
}
