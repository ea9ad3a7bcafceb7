use std::io::{self, BufRead, BufReader, Read, Seek};

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::Signature;
use serde::Deserialize;
use serde_json::Value;
use whosent_evidence::{
    Hash, VerifierKey,
    bundle::{Line, MAX_LINE_BYTES, RecordLine},
    json,
    verify::{BundleVerifier, Check, CheckState, Coverage, Expected, Log, Observer, Verdict},
};

use super::{
    BUNDLE, CSV, FIGURES, MANIFEST, Manifest, REPORT, SIGNATURE, VERSION, archive::Archive, figures_keyword,
    rows::ExpectedRows, signing_message,
};
use crate::{
    Absence, Record,
    figures::{self, Figures, Tally, Zone},
    fold::StreamingFold,
};

/// Each costs a signature check.
const MAX_LATER_KEYS: usize = 1000;

/// Counts a pack's figures anew from the very lines that the verifier reads. An incident's pack has no figures.
pub struct Recount(Option<Tally>);

impl Observer for Recount {
    fn see(&mut self, line: &RecordLine) {
        if let Some(tally) = &mut self.0
            && let Ok(record) = Record::read(line, |_| Absence::Unexplained)
        {
            tally.add(record);
        }
    }
}

/// Verifies the bundle, which `feed` passes on to the verifier, and then the manifest. Recomputes the figures, and
/// holds the CSV and the PDF to them.
pub fn verify(
    pack: impl Read + Seek,
    expected: Expected,
    feed: impl FnOnce(&mut dyn Read, &mut BundleVerifier<Recount>) -> io::Result<()>,
) -> Verdict {
    let read = || {
        let mut archive = Archive::open(pack)?;
        let text = archive.small_file(MANIFEST)?;
        let manifest: Manifest = parse(MANIFEST, &text)?;
        if manifest.pack != VERSION {
            return Err(format!("the pack's format is {:.40}, and this verifier reads {VERSION}", manifest.pack));
        }
        let claimed = archive.small_file(FIGURES).and_then(|text| parse::<Value>(FIGURES, &text));
        let is_version_1 = claimed.as_ref().is_ok_and(|claimed| claimed["version"] == 1);
        let folder = (manifest.period.is_some() && !is_version_1).then(|| groups_in(&mut archive)).transpose()?;
        // A zone that cannot be read counts as UTC, and then differs from what is claimed.
        let zone = claimed.as_ref().ok().and_then(|claimed| Zone::deserialize(&claimed["zone"]).ok());
        let tally = manifest.period.map(|period| match folder.clone() {
            Some(folder) => Tally::new(period, folder, zone.unwrap_or_default()),
            None => Tally::of_version_1(period),
        });
        let mut verifier = BundleVerifier::with_observer(expected, Recount(tally));
        let bundle = archive.hash_while(BUNDLE, |bundle| feed(bundle, &mut verifier))?;
        let (mut verdict, Recount(tally)) = verifier.finish_with_observer();
        let Some(log) = verdict.log.clone().filter(|_| verdict.checks.get(&Check::Root) == Some(&CheckState::Passed))
        else {
            return Ok(verdict);
        };
        let sound = check_signature(&mut archive, &text, &manifest, &log)
            .and_then(|()| check_files(&mut archive, &manifest, bundle));
        verdict.settle(Check::Manifest, sound);
        if let Some(tally) = tally.filter(|_| verdict.failures.iter().all(|failure| failure.check == Check::Manifest)) {
            let recomputed = claimed.and_then(|claimed| recompute(&claimed, tally, &verdict)).and_then(|figures| {
                check_csv(&mut archive, ExpectedRows::new(figures.period, folder))?;
                if !is_version_1 {
                    check_report(&mut archive)?;
                }
                Ok(figures)
            });
            verdict.recomputed = recomputed.as_ref().ok().map(headline);
            verdict.settle(Check::Figures, recomputed.map(drop));
        }
        if verdict.failures.is_empty() {
            verdict.only_signed = only_signed(&manifest, is_version_1);
        }
        Ok(verdict)
    };
    read().unwrap_or_else(|problem: String| Verdict::refusing(Check::Manifest, problem))
}

/// A first pass, to learn where each group ends.
fn groups_in(archive: &mut Archive<impl Read + Seek>) -> Result<StreamingFold, String> {
    let mut folder = StreamingFold::default();
    each_record(archive, |record| folder.expect(record.header.index, record.group()))?;
    Ok(folder)
}

/// What is wrong with a line is left to the bundle's verifier.
fn each_record(archive: &mut Archive<impl Read + Seek>, mut take: impl FnMut(Record)) -> Result<(), String> {
    let read = |bundle: &mut dyn Read| {
        let mut bundle = BufReader::new(bundle);
        let mut line = Vec::new();
        while bundle.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
            let text = String::from_utf8_lossy(&line);
            if let Ok(Line::Record(line)) = Line::parse(text.trim_start_matches('\u{feff}').trim_ascii())
                && let Ok(record) = Record::read(&line, |_| Absence::Unexplained)
            {
                take(record);
            }
            line.clear();
        }
        Ok(())
    };
    archive.hash_while(BUNDLE, read).map(drop)
}

fn check_csv(archive: &mut Archive<impl Read + Seek>, mut rows: ExpectedRows) -> Result<(), String> {
    each_record(archive, |record| rows.add(record))?;
    let mut compared = Ok(());
    archive.hash_while(CSV, |csv| {
        compared = rows.compare(csv);
        Ok(())
    })?;
    compared
}

fn check_report(archive: &mut Archive<impl Read + Seek>) -> Result<(), String> {
    let keyword = figures_keyword(&archive.small_file(FIGURES)?);
    let is_named = memchr::memmem::find(&archive.small_file(REPORT)?, keyword.as_bytes()).is_some();
    is_named.then_some(()).ok_or_else(|| format!("{REPORT} was not set from the figures in {FIGURES}"))
}

/// What the manifest's signature alone stands behind, in words.
fn only_signed(manifest: &Manifest, is_version_1: bool) -> Vec<String> {
    let of_file = |name: &String| match name.as_str() {
        BUNDLE => None,
        FIGURES if is_version_1 => Some("which identities are aliases".into()),
        FIGURES => Some("which identities are aliases; the time zone's offsets".into()),
        CSV if is_version_1 => {
            Some(format!("in {CSV}, why a part is absent and each outcome that is a later record's"))
        }
        CSV => Some(format!("in {CSV}, why a part is absent")),
        REPORT if !is_version_1 => Some(format!(
            "that the pages of {REPORT} show the figures that it names, and what it says of incidents, idle sources and the server's own findings"
        )),
        name => Some(format!("all of {name:.80}")),
    };
    manifest.files.keys().filter_map(of_file).collect()
}

fn parse<T: serde::de::DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, String> {
    json::parse_object(&String::from_utf8_lossy(bytes)).map_err(|error| format!("{name} is malformed: {error}"))
}

fn check_signature(
    archive: &mut Archive<impl Read + Seek>,
    text: &[u8],
    manifest: &Manifest,
    log: &Log,
) -> Result<(), String> {
    let signature = BASE64_STANDARD.decode(archive.small_file(SIGNATURE)?.trim_ascii()).unwrap_or_default();
    let in_force = log.key.parse::<VerifierKey>().ok().filter(|_| manifest.later_keys.len() <= MAX_LATER_KEYS);
    let signer =
        in_force.and_then(|key| manifest.later_keys.iter().try_fold(key.ed25519(), |key, next| next.verify(&key)));
    let signed = signer.zip(Signature::from_slice(&signature).ok());
    if signed.is_none_or(|(key, signature)| key.verify_strict(&signing_message(text), &signature).is_err()) {
        return Err("the log's key did not sign the manifest".into());
    }
    let is_its_own = (&manifest.log, manifest.size, manifest.root) == (&log.origin, log.size, log.root);
    is_its_own.then_some(()).ok_or_else(|| "the manifest is for another checkpoint than the bundle's".into())
}

fn check_files(archive: &mut Archive<impl Read + Seek>, manifest: &Manifest, bundle: Hash) -> Result<(), String> {
    let is_unlisted =
        |name: &&String| !manifest.files.contains_key(*name) && ![MANIFEST, SIGNATURE].contains(&name.as_str());
    if let Some(name) = archive.names().find(is_unlisted) {
        return Err(format!("{name:.80} is not in the manifest"));
    }
    if manifest.period.is_none() && [FIGURES, CSV, REPORT].iter().any(|&name| manifest.files.contains_key(name)) {
        return Err("it has figures, a CSV or a report, and names no period to check them for".into());
    }
    for (name, &listed) in &manifest.files {
        if listed != if name == BUNDLE { bundle } else { archive.hash_while(name, |_| Ok(()))? } {
            return Err(format!("{name:.80} is not the file that was signed for"));
        }
    }
    Ok(())
}

fn recompute(claimed: &Value, tally: Tally, verdict: &Verdict) -> Result<Figures, String> {
    if !(1..=figures::VERSION).any(|version| claimed["version"] == version) {
        return Err(format!("this verifier recomputes the figures only up to version {}", figures::VERSION));
    }
    if tally.is_too_old() {
        return Err("the figures are of version 1, which cannot count a log whose reports are joined".into());
    }
    let Some(Coverage::Run { run, complete_until, .. }) = verdict.coverage else {
        return Err("figures need a whole period, and the bundle is a selection".into());
    };
    let aliases = serde_json::from_value(claimed["aliases"].clone()).map_err(|_| "the aliases are malformed")?;
    let figures = tally.finish(complete_until, aliases);
    if figures.period != run.period() {
        return Err(format!("the figures are for the time {}, and the bundle is complete for another", figures.period));
    }
    let recomputed = figures.as_in_a_pack().map_err(|error| error.to_string())?;
    difference(claimed, &recomputed, String::new()).map_or(Ok(figures), Err)
}

/// The first place at which they differ.
fn difference(claimed: &Value, recomputed: &Value, path: String) -> Option<String> {
    if claimed == recomputed {
        return None;
    }
    let inner = match (claimed, recomputed) {
        (Value::Object(one), Value::Object(other)) => one
            .keys()
            .chain(other.keys())
            .find_map(|name| difference(&claimed[name], &recomputed[name], format!("{path}/{name:.80}"))),
        (Value::Array(one), Value::Array(other)) => (0..one.len().max(other.len()))
            .find_map(|at| difference(&claimed[at], &recomputed[at], format!("{path}/{at}"))),
        _ => None,
    };
    inner.or_else(|| {
        Some(format!(
            "{path} is {:.80} in the pack, and the bundle gives {:.80}",
            claimed.to_string(),
            recomputed.to_string()
        ))
    })
}

/// For the reader to compare with the PDF's first page.
fn headline(figures: &Figures) -> String {
    let counts = &figures.counts;
    let count = |topic| figures.count(topic);
    format!(
        "{} records, {} actions, {} persons, {} unauthorised, {} with no person, {} imported",
        counts.records,
        counts.actions.count,
        figures.person_count,
        count(figures::Topic::Unauthorised),
        count(figures::Topic::Unattributed),
        counts.imported.count
    )
}
