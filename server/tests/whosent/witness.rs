//! `whosent witness` under the C2SP protocol, with a log that the test signs itself.

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::SigningKey;
use futures::future::join_all;
use whosent_evidence::{Checkpoint, Hash, SignedCheckpoint, VerifierKey, merkle};

use crate::support::*;

const ORIGIN: &str = "example.com/log";

fn log_key() -> String {
    VerifierKey::for_log(ORIGIN, SigningKey::from_bytes(&[1; 32]).verifying_key()).unwrap().into()
}

/// Each letter is a leaf.
fn root(leaves: &str) -> Hash {
    let mut tree = merkle::Frontier::default();
    leaves.bytes().for_each(|leaf| drop(tree.push(1, merkle::leaf_hash(&[leaf]))));
    tree.root()
}

fn note(origin: &str, leaves: &str, seed: u8) -> String {
    Checkpoint { origin: origin.into(), size: leaves.len() as u64, root: root(leaves) }
        .sign(&SigningKey::from_bytes(&[seed; 32]))
        .unwrap()
}

fn request(old: u64, leaves: &str) -> String {
    let nodes = merkle::consistency_nodes(old, leaves.len() as u64).into_iter();
    let proof: String = nodes
        .map(|node| BASE64_STANDARD.encode(root(&leaves[node.start as usize..node.end as usize]).0) + "\n")
        .collect();
    format!("old {old}\n{proof}\n{}", note(ORIGIN, leaves, 1))
}

async fn add(witness: &Witness, body: String) -> (u16, String) {
    let response = witness.server.post("/add-checkpoint").body(body).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

#[tokio::test]
async fn it_cosigns_what_extends_and_names_each_refusal() {
    let witness = Witness::of(&log_key());
    assert_eq!(status(witness.newest(&log_key())).await, 404);
    assert_eq!(add(&witness, request(0, "abc")).await.0, 200);
    let (code, line) = add(&witness, request(3, "abcdefg")).await;
    let cosigned = note(ORIGIN, "abcdefg", 1) + &line;
    assert_eq!(code, 200);
    cosigned.parse::<SignedCheckpoint>().unwrap().cosigned_at(&witness.key.parse().unwrap()).unwrap();

    assert_eq!(add(&witness, request(3, "abcdefgh")).await, (409, "7\n".into()));
    let crowded = request(7, "abcdefgh") + &"— other AAAAAAAA\n".repeat(99);
    for (body, expected) in [
        (request(7, "abXdefgh"), 422),
        (request(7, "abcdefX"), 422),
        (request(0, "abc"), 409),
        (request(7, "abc"), 400),
        (request(7, "abcdefg").replace("old 7", "old 07"), 400),
        (format!("old 7\n\n{}", note(ORIGIN, "abcdefgh", 1)), 422),
        (format!("old 7\n\n{}", note(ORIGIN, "abcdefg", 2)), 403),
        (format!("old 0\n\n{}", note("example.com/other", "a", 1)), 404),
        (crowded, 400),
        ("Dear witness".into(), 400),
        ("x".repeat(70_000), 413),
    ] {
        assert_eq!(add(&witness, body.clone()).await.0, expected, "{body:.300}");
    }
    assert_eq!(text(witness.newest(&log_key())).await, cosigned);

    let refused = || {
        std::fs::read_dir(witness.home.path("data/witness"))
            .unwrap()
            .filter(|file| file.as_ref().unwrap().path().extension().is_some_and(|end| end == "refused"))
            .count()
    };
    assert_eq!(add(&witness, format!("old 7\n{}\n\n{cosigned}", BASE64_STANDARD.encode([0; 32]))).await.0, 422);
    assert_eq!(refused(), 3);
    let spoiled = format!("{}{}\n— other AAAAAAAA\n", &cosigned[..cosigned.len() - 21], "A".repeat(18) + "==");
    assert_eq!(add(&witness, format!("old 7\n\n{spoiled}")).await.0, 200);
    let published = text(witness.newest(&log_key())).await;
    published.parse::<SignedCheckpoint>().unwrap().cosigned_at(&witness.key.parse().unwrap()).unwrap();
    assert!(!published.contains("other"), "{published}");
}

#[tokio::test]
async fn of_many_histories_sent_at_once_one_is_cosigned_and_survives_a_crash() {
    let witness = Witness::of(&log_key());
    let histories: Vec<String> = ('a'..='p').map(|leaf| format!("a{leaf}")).collect();
    let answers = join_all(histories.iter().map(|leaves| add(&witness, request(0, leaves)))).await;
    let cosigned: Vec<_> = histories.iter().zip(answers).filter(|(_, (code, _))| *code == 200).collect();
    assert_eq!(cosigned.len(), 1);

    let second = witness.home.run("witness --log logs --listen 127.0.0.1:0");
    assert!(second.code == 1 && second.err.contains("another witness"), "{}", second.err);
    let key = witness.key.clone();
    let (home, _) = witness.crash();
    let witness = Witness::start(home, "127.0.0.1:0");
    assert_eq!(witness.key, key);
    assert_eq!(add(&witness, request(2, "azb")).await.0, 422);
    assert_eq!(add(&witness, request(2, &format!("{}b", cosigned[0].0))).await.0, 200);

    witness.home.write(&format!("data/witness/{}.checkpoint", Hash::of(&[ORIGIN.as_bytes()])), "");
    assert_eq!(add(&witness, request(0, "z")).await.0, 500);
}
