//! Sets a document as PDF/A-3b.

mod fonts;
mod legible;
mod typeset;

use fonts::Fonts;
use serde_json::json;
use whosent_document::Document;

use crate::{Error, Occasion};

/// This blocks, for seconds if there are thousands of rows. The `keywords` go into the PDF's metadata.
pub fn pdf(document: &Document, occasion: &Occasion, keywords: &[String]) -> Result<Vec<u8>, Error> {
    let (mut fonts, mut data) = (Fonts::embedded(), json!(document));
    legible::rewrite(&mut data, &mut fonts);
    data["lacking_glyphs"] = fonts.lacking().into();
    data["keywords"] = keywords.into();
    typeset::typeset(occasion, data.to_string(), fonts.into_loaded())
}
