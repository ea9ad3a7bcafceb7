//! The tamper lab's cases, made once from a copy of one log. The verdicts are not made here: the browser finds them.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ed25519_dalek::SigningKey;
use futures::TryStreamExt;
use serde_json::{Value, json};
use whosent_app::{Given, LabCase};
use whosent_evidence::{Hash, PartName};
use whosent_governance::{BundleOptions, ExportFormat, Filter, read::access};
use whosent_identity::Viewer;
use whosent_log::Ledger;
use whosent_tokens::proof::Proof;

use super::{directed::SYSTEM, forgery::Forgery, witness::DemoWitness};
use crate::{anchoring::witness_request, commands::anchor};

const FILE: &str = "lab.json";

pub async fn cases(ledger: &Ledger, witness: &DemoWitness, folder: &Path) -> Result<Vec<LabCase>> {
    if let Some(cases) = fs::read(folder.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(cases);
    }
    let export = access::reader(ledger, &Viewer::operator(), SYSTEM)
        .await?
        .export(ExportFormat::Bundle, Filter::default())
        .await?;
    anchor::run_now(ledger).await?;
    let sound = Forgery::of(&String::from_utf8(export.bundle(BundleOptions::default()).await?.try_concat().await?)?)?;
    let key =
        SigningKey::from_bytes(&whosent_log::KeyFolder::plain(folder.join("keys")).read_or_create("signing.key")?);
    let cases = forge(&sound, &key, witness).await?;
    fs::write(folder.join(FILE), serde_json::to_vec(&cases)?)?;
    Ok(cases)
}

async fn forge(sound: &Forgery, key: &SigningKey, witness: &DemoWitness) -> Result<Vec<LabCase>> {
    let client = whosent_identity::http_client().no_proxy().build()?;
    let seen = sound.checkpoint()?.claimed().clone();
    let kept = client.get(format!("{}/{}/checkpoint", witness.url, Hash::of(&[seen.origin.as_bytes()]))).send().await?;
    let given = Given {
        key: Some(sound.head.key.clone()),
        kept: vec![kept.error_for_status()?.text().await?],
        policy: Some(witness.policy.clone()),
        ..Given::default()
    };
    let case = |title: &str, story: String, forgery: &Forgery| {
        anyhow::Ok(LabCase {
            title: title.into(),
            story,
            bundle: forgery.bundle()?,
            given: given.clone(),
            witness_answer: None,
        })
    };
    let [mut edited, mut deleted, mut swapped, mut cut, mut rewritten] = [(); 5].map(|()| sound.clone());

    let hide_export =
        |facts: &str| facts.contains("\"unauthorised\"").then(|| facts.replace("export_record", "read_record"));
    let exported = edited.edit(PartName::Facts, hide_export)?;
    deleted.records.remove(exported);
    let token = swapped.edit(PartName::Proof, swap_middle_agent)?;
    swapped.sign_again(key)?;
    cut.records.truncate(exported);
    cut.sign_again(key)?;
    let refund = rewritten.edit(PartName::Facts, |facts| {
        facts.contains("\"refund\"").then(|| facts.replace("\"success\"", "\"error\"")).filter(|edited| edited != facts)
    })?;
    rewritten.sign_again(key)?;
    let request = witness_request(seen.size, &[], &rewritten.checkpoint()?);
    let answer = client
        .post(format!("{}/add-checkpoint", witness.url))
        .body(request)
        .send()
        .await
        .context("the witness is down")?;
    let witness_answer = Some(format!("{}: {}", answer.status(), answer.text().await?.trim()));

    Ok(vec![
        case("Change nothing", "This is the log as it was exported.".into(), sound)?,
        case(
            "Edit a record",
            format!(
                "Record {exported} shows an export that Alice never authorised. Someone with access to the database makes it a read."
            ),
            &edited,
        )?,
        case(
            "Delete a record",
            format!("Someone with access to the database deletes record {exported}, the unauthorised export."),
            &deleted,
        )?,
        case(
            "Swap a middle agent",
            format!(
                "Whoever runs the server names another agent in the middle of the token in record {token}, and signs the log again. The token's own signature is not theirs to make."
            ),
            &swapped,
        )?,
        case(
            "Cut off the tail",
            format!(
                "Whoever runs the server ends the log just before record {exported}, and signs a checkpoint for what is left. All that remains is genuine."
            ),
            &cut,
        )?,
        LabCase {
            witness_answer,
            ..case(
                "Rewrite and sign again",
                format!(
                    "Whoever runs the server changes record {refund} to say that a refund failed, and signs every record and the checkpoint again with the real key."
                ),
                &rewritten,
            )?
        },
    ])
}

fn swap_middle_agent(proof: &str) -> Option<String> {
    let mut proof: Proof = serde_json::from_str(proof).ok()?;
    let token = proof.token.as_mut()?;
    let payload = token.jwt.split('.').nth(1)?.to_owned();
    let mut claims: Value = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(&payload).ok()?).ok()?;
    *claims.pointer_mut("/act/act/sub")? = json!("scapegoat");
    token.jwt = token.jwt.replace(&payload, &BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()));
    serde_json::to_string(&proof).ok()
}
