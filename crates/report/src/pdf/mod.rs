//! Sets a document as PDF/A-3b.

mod fonts;
mod legible;
mod typeset;

use fonts::Fonts;
use serde_json::json;
use whosent_document::Document;
use whosent_evidence::Timestamp;

use crate::{Error, Language, language::say};

/// The words that the template sets by itself.
const LABELS: [&str; 6] = ["article", "binds", "evidence", "to-close", "records", "no-glyphs-meaning"];

/// This blocks, for seconds if there are thousands of rows. The `keywords` go into the PDF's metadata, and
/// the `checkpoint` is attached.
pub fn pdf(
    document: &Document,
    issued: Timestamp,
    checkpoint: Option<&str>,
    keywords: &[String],
) -> Result<Vec<u8>, Error> {
    let mut fonts = Fonts::embedded();
    let mut data = json!(document);
    legible::rewrite(&mut data, &mut fonts);
    let language: Language = document.language.parse().unwrap_or_default();
    data["language"] = language.to_string().into();
    data["labels"] = LABELS.into_iter().map(|id| (id, say!(language, format!("pdf-{id}")))).collect();
    data["labels"]["page"] = say!(language, "pdf-page", page = "PAGE", pages = "COUNT").into();
    data["no_glyphs"] = (fonts.lacking() > 0).then(|| say!(language, "pdf-no-glyphs", count = fonts.lacking())).into();
    data["keywords"] = keywords.into();
    data["has_checkpoint"] = checkpoint.is_some().into();
    typeset::typeset(issued, checkpoint.unwrap_or_default(), data.to_string(), fonts.into_loaded())
}
