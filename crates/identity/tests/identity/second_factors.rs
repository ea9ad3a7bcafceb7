//! Who needs a second factor, and the codes of `oathtool` as an authenticator app. Passkeys are tested in a browser.

use std::{
    net::Ipv4Addr,
    process::Command,
    sync::{Arc, Mutex},
};

use chrono::TimeDelta;
use tempfile::TempDir;
use whosent_evidence::Timestamp;
use whosent_identity::{
    Authority, Error, HeldRole, Role, SignedIn, Viewer, accept_invitation,
    accounts::{self, credentials},
    manage_second_factors,
    second_factor::{SecondStep, Stage},
    settings, sign_in,
};
use whosent_log::{Ledger, Options, SecondFactorFor, Secret, SignInRules};
use whosent_testkit::{on_both_engines, program};

on_both_engines!(a_code_and_a_recovery_code_each_sign_in_once_and_guesses_are_throttled);

const PASSWORD: &str = "correct horse battery";
const PUBLIC: &str = "https://whosent.example.com";

struct World {
    ledger: Ledger,
    authority: Authority,
    now: Arc<Mutex<Timestamp>>,
    _folder: TempDir,
}

/// An account's app, its recovery codes, and the step and session that setting it up has left.
struct Enrolled {
    app: String,
    codes: Vec<String>,
    step: Secret,
    session: Secret,
}

impl World {
    async fn at(address: &str, database: Option<String>) -> Self {
        let folder = TempDir::new().unwrap();
        let now = Arc::new(Mutex::new(Timestamp::from_seconds(1_800_000_000)));
        let shared = Arc::clone(&now);
        let options =
            Options { clock: Arc::new(move || *shared.lock().unwrap()), ..Options::new(folder.path(), database) };
        let ledger = Ledger::open(options).await.unwrap();
        Self { authority: Authority::new(ledger.clone(), address, 600), ledger, now, _folder: folder }
    }

    fn wait(&self, seconds: i64) {
        let mut now = self.now.lock().unwrap();
        *now = now.plus(TimeDelta::seconds(seconds));
    }

    async fn invite(&self, name: &str, role: Role) -> Result<SignedIn, Error> {
        let link = accounts::add_role(&self.ledger, &Viewer::operator(), name, &HeldRole::everywhere(role)).await;
        accept_invitation(&self.authority, link.unwrap().unwrap().expose(), PASSWORD).await
    }

    async fn sign_in(&self, name: &str) -> Result<SignedIn, Error> {
        sign_in(&self.authority, name, PASSWORD, Ipv4Addr::LOCALHOST.into()).await
    }

    async fn begin(&self) -> Secret {
        let Ok(SignedIn::SecondStep(step)) = self.sign_in("ada").await else { panic!("the password was enough") };
        step
    }

    async fn step(&self, secret: &Secret) -> SecondStep {
        SecondStep::resume(&self.authority, secret.expose()).await.unwrap()
    }

    async fn has_ended(&self, secret: &Secret) -> bool {
        matches!(SecondStep::resume(&self.authority, secret.expose()).await, Err(Error::StepEnded))
    }

    async fn use_code(&self, code: &str) -> Result<Secret, Error> {
        self.step(&self.begin().await).await.prove_with_code(code).await
    }

    fn code(&self, app: &str) -> String {
        let now = format!("--now=@{}", self.ledger.now().utc().timestamp());
        let output = Command::new("oathtool").args(["--totp", "--base32", &now, app]).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    async fn enrol(&self) -> Enrolled {
        let step = self.begin().await;
        let app = self.step(&step).await.ways().unwrap().new_app.unwrap().secret;
        let added = self.step(&step).await.add_app(&self.code(&app)).await.unwrap();
        Enrolled { app, codes: added.recovery_codes, step, session: added.session.unwrap() }
    }

    async fn viewer(&self, session: &Secret) -> Option<Viewer> {
        credentials::viewer_for_session(&self.ledger, session.expose()).await.ok()
    }

    async fn set(&self, second_factor: SecondFactorFor, emergency_account: Option<&str>) {
        let rules = SignInRules { second_factor, emergency_account: emergency_account.map(Into::into) };
        settings::put(&self.ledger, &Viewer::operator(), &rules).await.unwrap();
    }
}

#[tokio::test]
async fn admins_and_compliance_staff_need_one_unless_the_server_is_on_loopback() {
    let is_asked = |signed_in: Result<SignedIn, Error>| matches!(signed_in.unwrap(), SignedIn::SecondStep(_));
    let mut world = World::at(PUBLIC, None).await;
    for (role, is_needed) in [(Role::Admin, true), (Role::Compliance, true), (Role::Auditor, false)] {
        assert_eq!(is_asked(world.invite(&role.to_string(), role).await), is_needed);
        assert_eq!(is_asked(world.sign_in(&role.to_string()).await), is_needed);
    }
    for (address, is_needed) in
        [("http://0.0.0.0:7380", true), ("http://localhost:7380", false), ("http://[::1]:7380", false)]
    {
        world.authority = Authority::new(world.ledger.clone(), address, 600);
        assert_eq!(is_asked(world.sign_in("admin").await), is_needed, "{address}");
    }
    world.set(SecondFactorFor::Everyone, None).await;
    assert!(is_asked(world.sign_in("auditor").await));
}

async fn a_code_and_a_recovery_code_each_sign_in_once_and_guesses_are_throttled(database: Option<String>) {
    let Some(_) = program("oathtool") else { return };
    let world = World::at(PUBLIC, database).await;
    world.invite("ada", Role::Admin).await.unwrap();
    let Enrolled { app, codes, session, .. } = world.enrol().await;
    assert!(world.viewer(&session).await.is_some() && codes.len() == 10);
    // Whoever has one is asked for it, whatever the rules.
    world.set(SecondFactorFor::Nobody, None).await;
    assert!(world.use_code(&world.code(&app)).await.is_err(), "it set the app up");
    world.wait(30);
    let code = world.code(&app);
    world.wait(30);
    let step = world.begin().await;
    assert!(world.viewer(&step).await.is_none());
    let session = world.step(&step).await.prove_with_code(&format!("{} {} ", &code[..3], &code[3..])).await.unwrap();
    assert!(world.viewer(&session).await.is_some() && world.has_ended(&step).await);
    assert!(world.use_code(&code).await.is_err());
    let late = world.code(&app);
    world.wait(60);
    assert!(world.use_code(&late).await.is_err());

    assert!(world.use_code(&codes[0].to_uppercase().replace('-', " ")).await.is_ok());
    for wrong in [&codes[0], ""] {
        assert!(matches!(world.use_code(wrong).await, Err(Error::SecondFactor(_))));
    }
    assert!(matches!(world.use_code(&codes[1]).await, Err(Error::Throttled)));
    world.wait(15 * 60);
    assert!(world.use_code(&codes[1]).await.is_ok());
}

#[tokio::test]
async fn the_password_alone_changes_no_factor_once_there_is_one() {
    let Some(_) = program("oathtool") else { return };
    let world = World::at(PUBLIC, None).await;
    world.invite("ada", Role::Compliance).await.unwrap();
    let thiefs = world.begin().await;
    let thiefs_app = world.step(&thiefs).await.ways().unwrap().new_app.unwrap().secret;
    let under_way = world.step(&thiefs).await;
    let Enrolled { step, session, codes, .. } = world.enrol().await;
    let number = world.step(&step).await.ways().unwrap().factors.remove(0).0;
    assert!(matches!(under_way.add_app(&world.code(&thiefs_app)).await, Err(Error::StepEnded)));
    assert!(matches!(world.step(&thiefs).await.remove(&number).await, Err(Error::StepEnded)));
    assert!(matches!(world.step(&thiefs).await.renew_recovery_codes().await, Err(Error::StepEnded)));
    let ways = world.step(&thiefs).await.ways().unwrap();
    assert!(ways.stage == Stage::Prove && ways.new_app.is_none() && ways.factors.is_empty());

    let ada = world.viewer(&session).await.unwrap();
    let manage =
        async |password| manage_second_factors(&world.ledger, &ada, password, Ipv4Addr::LOCALHOST.into()).await;
    assert!(matches!(manage("a guess").await, Err(Error::WrongPassword)));
    let step = manage(PASSWORD).await.unwrap();
    let refusal = world.step(&step).await.remove(&number).await.unwrap_err();
    assert_eq!(refusal.to_string(), "your account needs a second factor; add another one first");
    let renewed = world.step(&step).await.renew_recovery_codes().await.unwrap();
    assert!(world.use_code(&codes[0]).await.is_err() && world.use_code(&renewed[0]).await.is_ok());
    credentials::close_session(&world.ledger, session.expose()).await.unwrap();
    assert!(world.has_ended(&step).await);

    let link = accounts::reset(&world.ledger, &Viewer::operator(), "ada").await.unwrap();
    accept_invitation(&world.authority, link.expose(), PASSWORD).await.unwrap();
    assert!(world.has_ended(&thiefs).await);
    let step = world.begin().await;
    assert_eq!(world.step(&step).await.ways().unwrap().stage, Stage::Enrol);
    world.wait(15 * 60);
    assert!(world.has_ended(&step).await);
}

#[tokio::test]
async fn with_providers_only_no_local_account_but_one_has_a_session() {
    let world = World::at("http://127.0.0.1:7380", None).await;
    let Ok(SignedIn::Session(session)) = world.invite("ada", Role::Admin).await else { panic!("no session") };
    let ada = world.viewer(&session).await.unwrap();
    assert!(settings::put(&world.ledger, &ada, &SignInRules::default()).await.is_err());
    world.set(SecondFactorFor::Privileged, Some("root")).await;
    assert!(world.viewer(&session).await.is_none());
    assert!(matches!(world.sign_in("ada").await, Err(Error::SignInRefused(_))));
    assert!(matches!(world.invite("bo", Role::Auditor).await, Err(Error::SignInRefused(_))));
    world.invite("root", Role::Admin).await.unwrap();
    let before = whosent_log::heads::named(&world.ledger, "_admin").await.unwrap().checkpoint.size;
    let Ok(SignedIn::Session(session)) = world.sign_in("root").await else { panic!("no session") };
    assert!(world.viewer(&session).await.is_some());
    let reader = whosent_governance::read::access::reader(&world.ledger, &Viewer::operator(), "_admin").await.unwrap();
    let record = reader.record(before).await.unwrap();
    assert!(record.summary.as_ref().unwrap().text.contains("signed in to the emergency account"));
}

#[tokio::test]
async fn the_record_of_a_sign_in_names_the_second_factor() {
    let world = World::at("https://whosent.example.com", None).await;
    world.invite("ada", Role::Admin).await.unwrap();
    let enrolled = world.enrol().await;
    world.set(SecondFactorFor::Privileged, Some("ada")).await;
    world.wait(60);
    for (code, factor) in
        [(&world.code(&enrolled.app), "an authenticator app"), (&enrolled.codes[0], "a recovery code")]
    {
        world.use_code(code).await.unwrap();
        let reader =
            whosent_governance::read::access::reader(&world.ledger, &Viewer::operator(), "_admin").await.unwrap();
        let record = reader.record(reader.head().checkpoint.size - 1).await.unwrap();
        let text = &record.summary.as_ref().unwrap().text;
        assert!(text.contains(&format!("with a local password and {factor}")), "{text}");
    }
}
