//! The forged copies of a log that the demo's tamper lab shows.

use leptos::server;
use serde::{Deserialize, Serialize};

#[cfg(feature = "ssr")]
use crate::server::respond;
use crate::{Problem, verification::Given};

#[derive(Clone, Serialize, Deserialize)]
pub struct LabCase {
    pub title: String,
    pub story: String,
    pub bundle: String,
    pub given: Given,
    /// What the demo's witness said when the forged checkpoint was sent to it.
    pub witness_answer: Option<String>,
}

#[server(endpoint = "lab")]
pub async fn load_lab() -> Result<Vec<LabCase>, Problem> {
    respond(|request| async move {
        let cases = request.lab(&request.viewer().await?).to_vec();
        if cases.is_empty() {
            Err(Problem::new(404, "the tamper lab is in the demo, for those who read every system"))
        } else {
            Ok(cases)
        }
    })
    .await
}
