//! Public test vectors for RFC 6962, RFC 8785 and C2SP checkpoints.
#![cfg(test)]

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use whosent_evidence::{CheckpointError, Hash, SignedCheckpoint, VerifierKey, json, merkle};
use whosent_testkit::shared;

fn hash(value: &Value) -> Option<Hash> {
    Hash::from_slice(&BASE64_STANDARD.decode(value.as_str()?).ok()?)
}

fn proof(case: &Value) -> Option<Vec<Hash>> {
    case["proof"].as_array().into_iter().flatten().map(hash).collect()
}

fn cases(path: &Path) -> Vec<Value> {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn note(path: &Path) -> SignedCheckpoint {
    fs::read_to_string(path).unwrap().parse().unwrap()
}

fn keys(path: &Path) -> Vec<VerifierKey> {
    fs::read_to_string(path).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

fn fold(tile: &Path, width: u64, tree: &mut merkle::Frontier) {
    for bytes in fs::read(tile).unwrap().chunks(32) {
        tree.push(width, Hash::from_slice(bytes).unwrap()).unwrap();
    }
}

#[test]
fn inclusion_proofs() {
    let Some(path) = shared("data/tlog/rfc6962/inclusion.json") else { return };
    let accepts = |case: &Value| {
        let index = case["leafIdx"].as_u64()?;
        let size = case["treeSize"].as_u64()?;
        Some(merkle::proves_inclusion(hash(&case["leafHash"])?, index, size, &proof(case)?, hash(&case["root"])?))
    };
    let cases = cases(&path);
    assert_eq!(cases.len(), 62);
    for case in cases {
        assert_eq!(accepts(&case).unwrap_or(false), case["wantErr"] == false, "{}", case["name"]);
    }
}

#[test]
fn consistency_proofs() {
    let Some(path) = shared("data/tlog/rfc6962/consistency.json") else { return };
    let accepts = |case: &Value| {
        let tree = |size: &str, root: &str| Some((case[size].as_u64()?, hash(&case[root])?));
        Some(merkle::proves_consistency(tree("size1", "root1")?, tree("size2", "root2")?, &proof(case)?))
    };
    let mut cases = cases(&path);
    // The vector's roots are 12-byte placeholders, which no hash can hold.
    cases.retain(|case| case["name"] != "additional/sizes-are-equal-one-and-proof-is-empty");
    assert_eq!(cases.len(), 56);
    for case in cases {
        assert_eq!(accepts(&case).unwrap_or(false), case["wantErr"] == false, "{}", case["name"]);
    }
}

#[test]
fn canonical_json() {
    let Some(folder) = shared("data/tlog/jcs") else { return };
    for name in ["arrays", "rfc_sorting", "structures", "unicode", "values"] {
        let read = |side: &str| fs::read_to_string(folder.join(format!("{name}.{side}.json"))).unwrap();
        let input: Value = serde_json::from_str(&read("input")).unwrap();
        assert_eq!(json::canonical(&input).unwrap(), read("expected"), "{name}");
    }
}

#[test]
fn checkpoints_of_real_logs() {
    let Some(folder) = shared("data/tlog/checkpoints") else { return };
    let open =
        |name: &str| (note(&folder.join(format!("{name}.checkpoint"))), keys(&folder.join(format!("{name}.vkeys"))));

    let (sumdb, sumdb_keys) = open("go-sumdb");
    let verified = sumdb.verify(&sumdb_keys[0]).unwrap();
    assert_eq!((verified.origin.as_str(), verified.size), ("go.sum database tree", 35_225_469));

    let (sunlight, witnesses) = open("sunlight-cosigned");
    assert_eq!(sunlight.cosigned_at(&witnesses[0]), Ok(1_767_139_200));
    assert_eq!(sunlight.verify(&witnesses[0]).unwrap_err(), CheckpointError::NotSigned);

    let (rekor, rekor_keys) = open("rekor2-staging-witnessed");
    assert_eq!(rekor.verify(&rekor_keys[0]).unwrap().size, 4_026_479);
    let times: Vec<_> = rekor_keys[1..].iter().map(|witness| rekor.cosigned_at(witness).unwrap()).collect();
    assert_eq!(times, [1_778_700_214; 3]);
    assert_eq!(rekor.verify(&sumdb_keys[0]).unwrap_err(), CheckpointError::NotSigned);

    let grown = fs::read_to_string(folder.join("go-sumdb.checkpoint")).unwrap().replace("35225469", "35225470");
    let grown: SignedCheckpoint = grown.parse().unwrap();
    assert_eq!(grown.verify(&sumdb_keys[0]).unwrap_err(), CheckpointError::BadSignature);
}

#[test]
fn tiles_fold_to_their_signed_roots() {
    let Some(folder) = shared("data/tlog/tiles") else { return };
    let key = &keys(&folder.join("log.vkey"))[0];
    for size in [0, 1, 2, 7, 8, 15] {
        let checkpoint = note(&folder.join(format!("checkpoint.{size}"))).verify(key).unwrap();
        let mut tree = merkle::Frontier::default();
        let entries =
            if size == 0 { vec![] } else { fs::read(folder.join(format!("tile/entries/000.p/{size}"))).unwrap() };
        let mut rest = &entries[..];
        while let Some((length, after)) = rest.split_first_chunk() {
            let (entry, after) = after.split_at(u16::from_be_bytes(*length).into());
            tree.push(1, merkle::leaf_hash(entry)).unwrap();
            rest = after;
        }
        assert_eq!((tree.size(), tree.root()), (checkpoint.size, checkpoint.root));
    }
}

#[test]
fn a_skipped_subtree_folds_like_its_leaves() {
    let Some(folder) = shared("data/tlog/tiles-300") else { return };
    let checkpoint = note(&folder.join("checkpoint"));
    checkpoint.cosigned_at(&keys(&folder.join("cosigner.vkey"))[0]).unwrap();
    for (first_tile, width) in [("tile/0/000", 1), ("tile/1/000.p/1", 256)] {
        let mut tree = merkle::Frontier::default();
        fold(&folder.join(first_tile), width, &mut tree);
        fold(&folder.join("tile/0/001.p/44"), 1, &mut tree);
        assert_eq!((tree.size(), tree.root()), (300, checkpoint.claimed().root));
    }
}
