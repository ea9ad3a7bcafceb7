//! Requests and tokens, against `openssl ts`.
#![cfg(test)]
#![cfg(unix)]

use std::fs;

use whosent_testkit::authority::Authority;
use whosent_timestamps::{Error, Request, Roots, verify};

const MESSAGE: &[u8] = b"a checkpoint\n";

fn roots(authority: &Authority, file: &str) -> Roots {
    authority.read(file).unwrap().parse().unwrap()
}

fn token(authority: &Authority) -> Vec<u8> {
    let request = Request::new(MESSAGE, u64::MAX).unwrap();
    request.token_in(&authority.reply(&request.to_der().unwrap(), &[]).unwrap()).unwrap()
}

fn configure(authority: &Authority, from: &str, to: &str) {
    fs::write(authority.path("tsa.cnf"), authority.read("tsa.cnf").unwrap().replace(from, to)).unwrap();
}

#[test]
fn each_side_accepts_what_the_other_made_with_each_kind_of_key() {
    for (key, digest, certificate_id) in [
        ("rsa", "sha512", "sha1"),
        ("pss", "sha256", "sha256"),
        ("P-256", "sha384", "sha512"),
        ("P-384", "sha512", "sha256"),
    ] {
        let authority = Authority::new(&[key]).unwrap();
        configure(&authority, "signer_digest = sha256", &format!("signer_digest = {digest}"));
        configure(&authority, "id_alg = sha256", &format!("id_alg = {certificate_id}"));
        let ours = token(&authority);
        fs::write(authority.path("message"), MESSAGE).unwrap();
        fs::write(authority.path("token"), &ours).unwrap();
        authority.openssl("ts -verify -data message -in token -token_in -CAfile root.pem", &[]).unwrap();

        let request = authority.openssl("ts -query -data message -sha512 -no_nonce -cert", &[]).unwrap();
        let theirs = authority.reply(&request, &["-token_out"]).unwrap();
        for (token, root) in [(&ours, "root.pem"), (&theirs, "intermediate.pem"), (&theirs, "signer.pem")] {
            let verified = verify(token, MESSAGE, &roots(&authority, root)).unwrap();
            assert_eq!(verified.authority, "CN=Timestamps,O=Invented Trust Services", "{key}");
        }
    }
}

#[test]
fn the_time_is_the_latest_that_the_token_allows() {
    let authority = Authority::new(&["P-256"]).unwrap();
    let token = token(&authority);
    fs::write(authority.path("token"), &token).unwrap();
    let shown = String::from_utf8(authority.openssl("ts -reply -in token -token_in -text", &[]).unwrap()).unwrap();
    let stated = shown.lines().find_map(|line| line.strip_prefix("Time stamp: ")).unwrap();
    let stated = chrono::NaiveDateTime::parse_from_str(stated, "%b %e %H:%M:%S%.f %Y GMT").unwrap().and_utc();
    let verified = verify(&token, MESSAGE, &roots(&authority, "root.pem")).unwrap();
    assert_eq!((verified.time.utc() - stated).num_milliseconds(), 1500);
}

#[test]
fn a_token_counts_only_for_its_message_and_under_its_roots() {
    let [authority, namesake] = [(); 2].map(|()| Authority::new(&["P-256"]).unwrap());
    let token = token(&authority);
    assert_eq!(verify(&token, b"another", &roots(&authority, "root.pem")), Err(Error::OtherMessage));
    for root in ["root.pem", "intermediate.pem", "signer.pem"] {
        assert!(matches!(verify(&token, MESSAGE, &roots(&namesake, root)), Err(Error::Untrusted(_))), "{root}");
    }
    let weak = authority.openssl("ts -query -sha1 -cert", MESSAGE).unwrap();
    let weak = authority.reply(&weak, &["-token_out"]).unwrap();
    assert_eq!(verify(&weak, MESSAGE, &roots(&authority, "root.pem")), Err(Error::Unsupported));
}

/// `openssl ts` refuses to sign with such certificates, so the token's content is signed again with `openssl cms`.
#[test]
fn a_certificate_that_may_not_sign_timestamps_then_does_not_count() {
    let authority = Authority::new(&["P-256"]).unwrap();
    let content = authority.openssl("cms -verify -noverify -inform DER", &token(&authority)).unwrap();
    let signed_by = |signer: &Authority, content: &[u8]| {
        let sign = "cms -sign -binary -nodetach -cades -outform DER -econtent_type 1.2.840.113549.1.9.16.1.4 \
                    -signer signer.pem -inkey signer.key -certfile intermediate.pem";
        verify(&signer.openssl(sign, content).unwrap(), MESSAGE, &roots(signer, "root.pem")).map(drop)
    };
    assert_eq!(signed_by(&authority, &content), Ok(()));
    for purpose in ["critical,serverAuth", "timeStamping", "critical,timeStamping,codeSigning"] {
        let refusal = signed_by(&Authority::new(&["P-256", purpose]).unwrap(), &content).unwrap_err();
        assert!(refusal.to_string().ends_with("not for timestamps alone"), "{purpose}: {refusal}");
    }
    let year = content.windows(4).position(|bytes| bytes[0] == 0x18 && bytes[2..] == *b"20").unwrap() + 2;
    let backdated = [&content[..year], b"2001", &content[year + 4..]].concat();
    assert!(signed_by(&authority, &backdated).unwrap_err().to_string().ends_with("not valid at that time"));
}

#[test]
fn no_changed_byte_gives_another_time_or_authority() {
    let authority = Authority::new(&["P-256"]).unwrap();
    let roots = roots(&authority, "signer.pem");
    let token = token(&authority);
    let sound = verify(&token, MESSAGE, &roots).unwrap();
    let mut bad_signatures = 0;
    for at in (0..token.len()).step_by(7) {
        let mut changed = token.clone();
        changed[at] ^= 1;
        match verify(&changed, MESSAGE, &roots) {
            Ok(verified) => assert_eq!(verified, sound, "{at}"),
            Err(error) => bad_signatures += usize::from(error == Error::BadSignature),
        }
        assert_eq!(verify(&token[..at], MESSAGE, &roots), Err(Error::Malformed));
    }
    assert!(bad_signatures > 20, "{bad_signatures}");
}

#[test]
fn an_old_answer_and_a_refusal_give_no_token() {
    let authority = Authority::new(&["P-256"]).unwrap();
    let [first, second] = [1, 2].map(|nonce| Request::new(MESSAGE, nonce).unwrap());
    assert_eq!(second.token_in(&authority.reply(&first.to_der().unwrap(), &[]).unwrap()), Err(Error::OtherRequest));
    configure(&authority, "digests = sha1, sha256, sha512", "digests = sha512");
    let refusal = first.token_in(&authority.reply(&first.to_der().unwrap(), &[]).unwrap()).unwrap_err();
    assert_eq!(refusal, Error::Refused { status: 2, text: "Message digest algorithm is not supported.".into() });
}

#[test]
fn roots_are_read_as_people_save_them() {
    let authority = Authority::new(&["P-256"]).unwrap();
    let pem = authority.read("root.pem").unwrap();
    let saved = format!("\u{feff}subject=Root\n  {}", pem.replace('\n', " \r\n  "));
    assert!(verify(&token(&authority), MESSAGE, &saved.parse().unwrap()).is_ok());
    for unusable in ["", &authority.read("root.key").unwrap(), &pem.replacen("MII", "AAA", 1)] {
        assert_eq!(unusable.parse::<Roots>().unwrap_err(), Error::NoRoots);
    }
}
