use serde::Deserialize;
use wasm_bindgen::JsError;
use whosent_evidence::{SignedCheckpoint, Timestamp, json, verify::Expected};
use whosent_tokens::jwt::TrustSet;

/// What a reader knows apart from the bundle, each as the text that they gave.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Given {
    key: Option<String>,
    issuers: Option<String>,
    kept: Vec<String>,
    policy: Option<String>,
    cosigned_since: Option<String>,
    rekor_root: Option<String>,
    tsa_roots: Option<String>,
    accept_selection: bool,
}

impl Given {
    pub fn expected(self) -> Result<Expected, JsError> {
        let kept = self.kept.iter().map(|note| SignedCheckpoint::from_saved(note)).collect::<Result<_, _>>();
        Ok(Expected {
            key: read("your key", self.key, str::parse)?,
            kept: kept.map_err(|error| JsError::new(&format!("a file that you kept is {error}")))?,
            issuers: self.issuers.as_deref().map(trust_set).transpose()?.unwrap_or_default(),
            policy: read("your policy", self.policy, str::parse)?,
            cosigned_since: read("the maximum age", self.cosigned_since, Timestamp::from_rfc3339)?,
            rekor: read("your trusted root", self.rekor_root, str::parse)?,
            tsa_roots: read("your timestamp authorities' roots", self.tsa_roots, str::parse)?,
            accept_selection: self.accept_selection,
            ..Expected::default()
        })
    }
}

pub fn trust_set(text: &str) -> Result<TrustSet, JsError> {
    json::parse_object(text).map_err(|error| JsError::new(&format!("your issuers' keys cannot be used: {error}")))
}

fn read<T, E: std::fmt::Display>(
    what: &str,
    text: Option<String>,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>, JsError> {
    let parsed = text.map(|text| parse(text.trim_start_matches('\u{feff}').trim())).transpose();
    parsed.map_err(|error| JsError::new(&format!("{what} cannot be used: {error}")))
}
