//! `whosent token verify`, on tokens that other programs signed.

use std::{path::Path, process::Command};

use serde_json::{Value, json};
use whosent_testkit::shared;

use crate::support::*;

/// The time at which Crumb's tokens were made.
const THEN: &str = "--at 1788768010";

fn verify(token: &Path, issuers: &Path, options: &str) -> Ran {
    let installation = Installation::empty(None);
    let mut command = installation.command(&format!("token verify --audience read_record {options}"));
    command.arg(token).arg("--issuers").arg(issuers).output().unwrap().into()
}

fn verdict(crumb: &Path, token: &str, issuers: &str, at: &str) -> Value {
    let ran = verify(
        &crumb.join(format!("tokens/{token}.jwt")),
        &crumb.join("issuers").join(issuers),
        format!("--json {at}").trim(),
    );
    let verdict: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(ran.code, i32::from(verdict["ok"] != true), "{verdict}");
    verdict
}

#[test]
fn each_of_crumbs_tokens_gets_its_verdict() {
    let Some(crumb) = shared("data/crumb") else { return };
    let cases = [
        ("valid-2-issuers", None, 0),
        ("valid-3-issuers", None, 0),
        ("valid-60s", None, 0),
        ("forgery-1-InvalidSignature", Some("InvalidSignature"), 0),
        ("forgery-2-StapleMismatch", Some("StapleMismatch"), 0),
        ("forgery-3-HumanDiscontinuity", Some("HumanDiscontinuity"), 0),
        ("forgery-4-ActorChainBroken", Some("ActorChainBroken"), 0),
        ("forgery-5-UntrustedIssuer", Some("UntrustedIssuer"), 0),
        ("gap-wrong-pis", Some("StapleMismatch"), 0),
        ("gap-staple-dropped", Some("NotVouchedFor"), 0),
        ("gap-audience-widened", None, 1),
    ];
    assert_eq!(crumb.join("tokens").read_dir().unwrap().count(), cases.len());
    for (token, error, warnings) in cases {
        let strict = verdict(&crumb, token, "trust-vouching.json", THEN);
        assert_eq!(
            (strict["error"].as_str(), strict["warnings"].as_array().unwrap().len()),
            (error, warnings),
            "{token}"
        );
        let lax = verdict(&crumb, token, "trust.json", THEN);
        assert_eq!(lax["error"].as_str(), error.filter(|&error| error != "NotVouchedFor"), "{token}");
        assert_eq!(lax["warnings"].to_string().contains("vouching was not checked"), lax["ok"] == true, "{token}");
    }
    let longest = verdict(&crumb, "valid-3-issuers", "trust.json", "--at 2026-12-01");
    assert_eq!(longest["person"], "ines.valdorf@brindlemoor.example");
    assert_eq!(longest["agents"], json!(["care-planner", "records-researcher", "billing-agent"]));
    assert_eq!(verdict(&crumb, "valid-60s", "trust.json", "")["error"], "Expired");
}

/// Node signs a chain of three, one segment with each algorithm, and writes `token` and `trust.json`.
fn signed_by_node() -> Installation {
    const PROGRAM: &str = r#"
        const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
        const kinds = { RS256: ["rsa", { modulusLength: 3072 }], ES256: ["ec", { namedCurve: "P-256" }], EdDSA: ["ed25519"] };
        let token, act, pis, trust = {};
        for (const [alg, kind] of Object.entries(kinds)) {
            const { publicKey, privateKey: key } = crypto.generateKeyPairSync(...kind);
            fs.writeFileSync(alg, JSON.stringify({ keys: [publicKey.export({ format: "jwk" })] }));
            trust[alg] = { jwks: alg, vouches_for: ["ada"] };
            act = { sub: `agent-${alg}`, act };
            const psh = token && `sha256:${crypto.createHash("sha256").update(token).digest("hex")}`;
            const signed = `${encode({ alg })}.${encode({ iss: alg, sub: "ada", aud: "read_record", exp: 4e9, act, prv: token, psh, pis })}`;
            const signature = crypto.sign(alg == "EdDSA" ? null : "sha256", Buffer.from(signed), { key, dsaEncoding: "ieee-p1363" });
            [token, pis] = [`${signed}.${signature.toString("base64url")}`, alg];
        }
        fs.writeFileSync("token", token);
        fs.writeFileSync("trust.json", JSON.stringify(trust));"#;
    let folder = Installation::empty(None);
    assert!(Command::new("node").args(["-e", PROGRAM]).current_dir(folder.path("")).status().unwrap().success());
    folder
}

#[test]
fn each_algorithm_passes_under_its_own_key_alone() {
    let ours = signed_by_node();
    let theirs = signed_by_node();
    let check = || verify(&ours.path("token"), &ours.path("trust.json"), THEN).out;
    assert_eq!(
        check(),
        "PASSED as of 2026-09-07T08:00:10Z\nperson: ada\nagents: agent-RS256 > agent-ES256 > agent-EdDSA\n\
         issuers: RS256 > ES256 > EdDSA\n"
    );
    for issuer in ["RS256", "ES256", "EdDSA"] {
        ours.write(issuer, theirs.read(issuer));
        assert_eq!(
            check(),
            format!("REFUSED: InvalidSignature: the token from {issuer} is not signed by that issuer\n")
        );
    }
}

#[test]
fn a_folded_token_passes_and_a_mistyped_rule_is_an_error() {
    let folder = signed_by_node();
    let check = || verify(&folder.path("token"), &folder.path("trust.json"), THEN);
    let lines: Vec<_> = folder.read("token").as_bytes().chunks(76).map(|line| [line, b"\r\n"].concat()).collect();
    folder.write("token", ["\u{feff}".into(), lines.concat()].concat());
    assert_eq!(check().code, 0);
    folder.write("trust.json", folder.read("trust.json").replace("vouches_for", "vouches"));
    let ran = check();
    assert!(ran.code == 2 && ran.err.contains("jwks and vouches_for"), "{}", ran.err);
}
