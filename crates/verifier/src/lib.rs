//! The verifier as the Web Workers in `public/` and the page in `offline/` call it. Values cross as JSON text.

mod given;

use std::io::{Cursor, Read};

use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use whosent_analysis::pack;
use whosent_evidence::{
    Timestamp,
    verify::{BundleVerifier, SignatureBatch},
};
use whosent_tokens::jwt;

#[wasm_bindgen]
pub struct Verifier(BundleVerifier);

#[wasm_bindgen]
impl Verifier {
    #[wasm_bindgen(constructor)]
    pub fn new(given: &str) -> Result<Self, JsError> {
        Ok(Self(BundleVerifier::new(serde_json::from_str::<given::Given>(given)?.expected()?)))
    }

    /// Returns whether more input is wanted.
    pub fn feed(&mut self, bytes: &[u8]) -> bool {
        self.0.feed(bytes);
        !self.0.has_stopped()
    }

    /// The leaves covered so far, and all that the checkpoint has.
    pub fn progress(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.progress())?)
    }

    /// Signatures for [`check_batch`], whose result must come back to [`Self::settle`].
    #[wasm_bindgen(js_name = takeBatch)]
    pub fn take_batch(&mut self) -> Option<Vec<u8>> {
        self.0.take_batch().map(|batch| batch.to_bytes())
    }

    pub fn settle(&mut self, checked: &str) -> Result<(), JsError> {
        self.0.settle(serde_json::from_str(checked)?);
        Ok(())
    }

    pub fn finish(self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.finish())?)
    }
}

#[wasm_bindgen(js_name = checkBatch)]
pub fn check_batch(batch: &[u8]) -> Result<String, JsError> {
    let batch = SignatureBatch::from_bytes(batch).ok_or_else(|| JsError::new("a batch of signatures is malformed"))?;
    Ok(serde_json::to_string(&batch.check())?)
}

/// All of it is in memory, and is checked on this thread.
#[wasm_bindgen(js_name = verifyPack)]
pub fn verify_pack(bytes: &[u8], given: &str) -> Result<String, JsError> {
    let feed = |bundle: &mut dyn Read, verifier: &mut BundleVerifier<pack::Recount>| {
        let mut piece = Vec::new();
        while bundle.take(1 << 20).read_to_end(&mut piece)? > 0 {
            verifier.feed(&piece);
            piece.clear();
            while let Some(batch) = verifier.take_batch() {
                verifier.settle(batch.check());
            }
        }
        Ok(())
    };
    let expected = serde_json::from_str::<given::Given>(given)?.expected()?;
    Ok(serde_json::to_string(&pack::verify(Cursor::new(bytes), expected, feed))?)
}

/// A verdict's findings in words, as pairs of a label and a text.
#[wasm_bindgen]
pub fn findings(verdict: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&whosent_analysis::verdict_words::findings(&serde_json::from_str(verdict)?))?)
}

/// `at` is an RFC 3339 time.
#[wasm_bindgen(js_name = verifyToken)]
pub fn verify_token(token: &str, issuers: &str, audience: &str, at: &str) -> Result<String, JsError> {
    let token: String = token.trim_start_matches('\u{feff}').split_whitespace().collect();
    let verified = jwt::verify(&token, &given::trust_set(issuers)?, audience, Timestamp::from_rfc3339(at)?);
    Ok(serde_json::to_string(&jwt::Verdict::from(&verified))?)
}
