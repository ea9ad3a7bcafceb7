//! Sets a document as PDF/A-3b.

mod fonts;
mod legible;
mod typeset;

use fonts::Fonts;
use serde_json::json;
use whosent_document::Document;

use whosent_evidence::Timestamp;

use crate::Error;

/// This blocks, for seconds if there are thousands of rows. The `keywords` go into the PDF's metadata, and
/// the `checkpoint` is attached.
pub fn pdf(
    document: &Document,
    issued: Timestamp,
    checkpoint: Option<&str>,
    keywords: &[String],
) -> Result<Vec<u8>, Error> {
    let (mut fonts, mut data) = (Fonts::embedded(), json!(document));
    legible::rewrite(&mut data, &mut fonts);
    data["lacking_glyphs"] = fonts.lacking().into();
    data["keywords"] = keywords.into();
    data["has_checkpoint"] = checkpoint.is_some().into();
    typeset::typeset(issued, checkpoint.unwrap_or_default(), data.to_string(), fonts.into_loaded())
}
