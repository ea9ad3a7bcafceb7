//! The bundle verifier as the Web Workers in `public/` call it. Results cross to JavaScript as JSON text.

use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use whosent_evidence::{
    json,
    verify::{BundleVerifier, Expected, SignatureBatch},
};

#[wasm_bindgen]
pub struct Verifier(BundleVerifier);

#[wasm_bindgen]
impl Verifier {
    #[wasm_bindgen(constructor)]
    pub fn new(key: Option<String>, issuers: Option<String>, accept_selection: bool) -> Result<Self, JsError> {
        let key = key.map(|key| key.trim().parse()).transpose()?;
        let issuers = issuers.map(|trust_set| json::parse_object(&trust_set)).transpose()?.unwrap_or_default();
        Ok(Self(BundleVerifier::new(Expected { key, issuers, accept_selection, ..Expected::default() })))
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
