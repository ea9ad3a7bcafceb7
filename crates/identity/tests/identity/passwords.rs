use std::{
    net::IpAddr,
    sync::{Arc, Mutex},
};

use chrono::TimeDelta;
use tempfile::TempDir;
use whosent_evidence::Timestamp;
use whosent_identity::{
    Error, HeldRole, Role, Viewer, accept_invitation,
    accounts::{self, credentials},
    change_password, sign_in,
};
use whosent_log::{Error::Unauthenticated, Ledger, Options, Secret};

const PASSWORD: &str = "correct horse battery";
const NEW_PASSWORD: &str = "another long password";
const MOMENT: TimeDelta = TimeDelta::microseconds(1);

type Database = Option<String>;

fn on_loopback(ledger: &Ledger) -> whosent_identity::Authority {
    whosent_identity::Authority::new(ledger.clone(), "http://127.0.0.1:7380", 600)
}

fn session_of(signed_in: whosent_identity::SignedIn) -> Secret {
    let whosent_identity::SignedIn::Session(session) = signed_in else { panic!("a second factor was asked for") };
    session
}

async fn password_session(
    ledger: &Ledger,
    name: &str,
    password: &str,
    from: std::net::IpAddr,
) -> Result<Secret, Error> {
    sign_in(&on_loopback(ledger), name, password, from).await.map(session_of)
}

async fn invited_session(ledger: &Ledger, code: &str, password: &str) -> Result<Secret, Error> {
    accept_invitation(&on_loopback(ledger), code, password).await.map(session_of)
}

/// A ledger in which Ada has been invited.
struct World {
    ledger: Ledger,
    code: Secret,
    now: Arc<Mutex<Timestamp>>,
    _folder: TempDir,
}

impl World {
    async fn new(database: Database) -> Self {
        let folder = TempDir::new().unwrap();
        let now = Arc::new(Mutex::new(Timestamp::from_micros(0)));
        let shared = Arc::clone(&now);
        let options =
            Options { clock: Arc::new(move || *shared.lock().unwrap()), ..Options::new(folder.path(), database) };
        let ledger = Ledger::open(options).await.unwrap();
        let code = accounts::add_role(&ledger, &Viewer::operator(), "Ada", &HeldRole::everywhere(Role::Auditor))
            .await
            .unwrap();
        Self { ledger, code: code.unwrap(), now, _folder: folder }
    }

    fn wait(&self, time: TimeDelta) {
        let mut now = self.now.lock().unwrap();
        *now = now.plus(time);
    }

    async fn accept(&self, password: &str) -> Result<Secret, Error> {
        invited_session(&self.ledger, self.code.expose(), password).await
    }

    async fn sign_in(&self, password: &str) -> Result<Secret, Error> {
        password_session(&self.ledger, "ada", password, address(1)).await
    }

    async fn is_live(&self, session: &Secret) -> bool {
        match credentials::viewer_for_session(&self.ledger, session.expose()).await {
            Ok(viewer) => viewer.name() == Some("ada"),
            Err(Unauthenticated) => false,
            Err(error) => panic!("{error}"),
        }
    }
}

fn address(last: u8) -> IpAddr {
    [192, 0, 2, last].into()
}

async fn a_link_works_once_and_is_no_session(database: Database) {
    let world = World::new(database).await;
    assert!(!world.is_live(&world.code).await);
    let (first, second) = tokio::join!(world.accept(PASSWORD), world.accept(PASSWORD));
    let sessions: Vec<Secret> = first.into_iter().chain(second).collect();
    assert!(sessions.len() == 1 && world.is_live(&sessions[0]).await);
    assert!(matches!(world.accept(NEW_PASSWORD).await, Err(Error::Ledger(Unauthenticated))));
    assert!(world.sign_in(PASSWORD).await.is_ok());
}

async fn a_link_expires_after_seven_days(database: Database) {
    let world = World::new(database).await;
    world.wait(TimeDelta::days(7) - MOMENT);
    assert_eq!(credentials::invited_name(&world.ledger, world.code.expose()).await.unwrap(), "ada");
    world.wait(MOMENT);
    assert!(matches!(world.accept(PASSWORD).await, Err(Error::Ledger(Unauthenticated))));
}

async fn a_password_of_the_wrong_length_does_not_use_the_link_up(database: Database) {
    let world = World::new(database).await;
    for password in ["é".repeat(11), "a".repeat(1025)] {
        assert!(matches!(world.accept(&password).await, Err(Error::PasswordLength)));
    }
    assert!(world.accept(&"é".repeat(12)).await.is_ok());
    assert!(credentials::password_of(&world.ledger, "ada").await.unwrap().unwrap().hash.starts_with("$argon2id$"));
}

async fn an_unknown_name_and_a_wrong_password_get_the_same_answer(database: Database) {
    let world = World::new(database).await;
    assert!(matches!(world.sign_in("").await, Err(Error::WrongPassword)), "there is no default password");
    world.accept(PASSWORD).await.unwrap();
    for (name, password) in [("ada", NEW_PASSWORD), ("bob", PASSWORD), ("", PASSWORD), ("a\0", PASSWORD)] {
        assert!(matches!(password_session(&world.ledger, name, password, address(1)).await, Err(Error::WrongPassword)));
    }
    assert!(world.is_live(&password_session(&world.ledger, " ADA ", PASSWORD, address(1)).await.unwrap()).await);
}

async fn a_session_ends_at_sign_out_or_after_twelve_hours(database: Database) {
    let world = World::new(database).await;
    let first = world.accept(PASSWORD).await.unwrap();
    let second = world.sign_in(PASSWORD).await.unwrap();
    credentials::close_session(&world.ledger, first.expose()).await.unwrap();
    world.wait(TimeDelta::hours(12) - MOMENT);
    assert!(!world.is_live(&first).await && world.is_live(&second).await);
    world.wait(MOMENT);
    assert!(!world.is_live(&second).await);
}

async fn ten_failures_stop_that_address_for_a_while_and_no_other(database: Database) {
    let world = World::new(database).await;
    world.accept(PASSWORD).await.unwrap();
    let mut guesses = tokio::task::JoinSet::new();
    for name in ["ada", " ADA"].repeat(8) {
        let ledger = world.ledger.clone();
        guesses.spawn(async move { password_session(&ledger, name, "a guess", address(1)).await.err().unwrap() });
    }
    let answers = guesses.join_all().await;
    assert_eq!(answers.iter().filter(|error| matches!(error, Error::WrongPassword)).count(), 10);
    assert_eq!(answers.iter().filter(|error| matches!(error, Error::Throttled)).count(), 6);

    world.wait(TimeDelta::minutes(15) - MOMENT);
    assert!(matches!(world.sign_in(PASSWORD).await, Err(Error::Throttled)));
    assert!(password_session(&world.ledger, "ada", PASSWORD, address(2)).await.is_ok());
    world.wait(MOMENT);
    assert!(world.sign_in(PASSWORD).await.is_ok());
}

async fn signing_in_often_is_not_throttled(database: Database) {
    let world = World::new(database).await;
    world.accept(PASSWORD).await.unwrap();
    for _ in 0..12 {
        assert!(world.sign_in(PASSWORD).await.is_ok());
    }
}

async fn a_new_password_needs_the_old_one_and_ends_every_session(database: Database) {
    let world = World::new(database).await;
    let first = world.accept(PASSWORD).await.unwrap();
    let second = world.sign_in(PASSWORD).await.unwrap();
    let ada = credentials::viewer_for_session(&world.ledger, first.expose()).await.unwrap();
    let change = |old| change_password(&world.ledger, &ada, old, NEW_PASSWORD, address(1));
    assert!(matches!(change("a guess").await, Err(Error::WrongPassword)));
    assert!(world.is_live(&second).await);

    let checked_meanwhile = credentials::password_of(&world.ledger, "ada").await.unwrap().unwrap();
    let new = change(PASSWORD).await.unwrap();
    assert!(world.is_live(&new).await && !world.is_live(&first).await && !world.is_live(&second).await);
    assert!(matches!(credentials::open_session(&world.ledger, &checked_meanwhile, None).await, Err(Unauthenticated)));
    assert!(matches!(world.sign_in(PASSWORD).await, Err(Error::WrongPassword)));
    assert!(world.sign_in(NEW_PASSWORD).await.is_ok());
}

async fn a_reset_ends_the_password_the_sessions_and_the_tokens(database: Database) {
    let world = World::new(database).await;
    let session = world.accept(PASSWORD).await.unwrap();
    let token = credentials::add_token(&world.ledger, &Viewer::operator(), "ada").await.unwrap();
    let code = accounts::reset(&world.ledger, &Viewer::operator(), "ada").await.unwrap();
    assert!(!world.is_live(&session).await);
    assert!(matches!(credentials::viewer_for_token(&world.ledger, token.expose()).await, Err(Unauthenticated)));
    assert!(matches!(world.sign_in(PASSWORD).await, Err(Error::WrongPassword)));
    assert!(world.is_live(&invited_session(&world.ledger, code.expose(), NEW_PASSWORD).await.unwrap()).await);
}

whosent_testkit::on_both_engines!(
    a_link_works_once_and_is_no_session,
    a_link_expires_after_seven_days,
    a_password_of_the_wrong_length_does_not_use_the_link_up,
    an_unknown_name_and_a_wrong_password_get_the_same_answer,
    a_session_ends_at_sign_out_or_after_twelve_hours,
    ten_failures_stop_that_address_for_a_while_and_no_other,
    signing_in_often_is_not_throttled,
    a_new_password_needs_the_old_one_and_ends_every_session,
    a_reset_ends_the_password_the_sessions_and_the_tokens,
);
