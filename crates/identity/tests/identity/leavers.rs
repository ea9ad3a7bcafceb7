//! What a provider's word keeps alive, and for how long. The tests stand in for the provider's answers.

use serde_json::{Value, json};
use whosent_evidence::json::canonical;
use whosent_governance::{Erasing, erasure, person_search, read::access};
use whosent_identity::{
    HeldRole, Issuer, OAuthError, OidcClient, Recheck, Resource, Role, Viewer,
    accounts::{self, confirmations, credentials, leavers, provided},
    machines, settings, sources,
};
use whosent_log::{ADMIN_LOG, Secret, delegation::directives};
use whosent_tokens::{directive, jwt};

use crate::company::*;

const HOURS: i64 = 60;

/// What Alice holds after she has signed in as a member, connected a machine and made a token.
struct Alice {
    session: Secret,
    key: Secret,
    token: Secret,
}

fn home() -> Issuer {
    Issuer { roles: vec!["member:groups=staff".parse().unwrap()], ..issuer(HOME) }
}

fn staff() -> Value {
    json!({"email": "alice@home.example", "email_verified": true, "name": "Alice Example", "groups": ["staff"]})
}

async fn sign_in(company: &Company, sid: &str) -> Secret {
    let mut claims = staff();
    claims
        .as_object_mut()
        .unwrap()
        .extend([("aud", "whosent"), ("nonce", "n"), ("sid", sid)].map(|(name, value)| (name.into(), value.into())));
    let trust = jwt::TrustSet([(HOME.into(), jwt::Issuer { keys: home().keys.unwrap(), vouches_for: None })].into());
    let terms = jwt::SignInTerms { issuer: HOME, client_id: "whosent", nonce: "n", human: &home().human.unwrap() };
    let sign_in = terms.verify(&company.sign(HOME, claims), &trust, company.ledger.now()).unwrap();
    provided::open_session(&company.ledger, &home(), &sign_in).await.unwrap().secret
}

impl Alice {
    async fn join(company: &Company) -> Self {
        let ledger = &company.ledger;
        settings::put(ledger, &Viewer::operator(), &home()).await.unwrap();
        let session = sign_in(company, "laptop").await;
        let viewer = credentials::viewer_for_session(ledger, session.expose()).await.unwrap();
        let key = Secret::ingest_key().unwrap();
        machines::connect(ledger, &viewer, SYSTEM, key.hash()).await.unwrap();
        Self { session, key, token: credentials::add_token(ledger, &viewer, viewer.name().unwrap()).await.unwrap() }
    }

    /// Whether her machine's key and her API token work.
    async fn works(&self, company: &Company) -> [bool; 2] {
        let key = sources::for_key(&company.ledger, self.key.expose()).await;
        [key.is_ok(), credentials::viewer_for_token(&company.ledger, self.token.expose()).await.is_ok()]
    }
}

async fn due(company: &Company) -> Recheck {
    leavers::take_recheck(&company.ledger).await.unwrap().unwrap()
}

async fn newest_deed(company: &Company) -> String {
    let log = access::reader(&company.ledger, &Viewer::operator(), ADMIN_LOG).await.unwrap();
    log.record(log.head().checkpoint.size - 1).await.unwrap().summary.clone().unwrap().text
}

async fn nothing_works_after_twelve_unconfirmed_hours_until_the_next_sign_in(database: Database) {
    let company = Company::new(database).await;
    let alice = Alice::join(&company).await;
    company.wait(12 * HOURS - 1);
    assert_eq!(alice.works(&company).await, [true, true]);
    company.wait(1);
    assert_eq!(alice.works(&company).await, [false, false]);
    assert!(confirmations::claims_of(&company.ledger, HOME, "alice").await.unwrap().is_none());

    let lasting = HeldRole::everywhere(Role::Member);
    accounts::add_role(&company.ledger, &Viewer::operator(), "alice@home.example (home)", &lasting).await.unwrap();
    assert_eq!(alice.works(&company).await, [false, false], "a role from an admin does not outlast the provider");
    sign_in(&company, "laptop").await;
    assert_eq!(alice.works(&company).await, [true, true]);
}

async fn hourly_rechecks_keep_roles_in_force_and_follow_the_claims(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let alice = Alice::join(&company).await;
    confirmations::keep_refresh_token(ledger, &home(), "alice", "0").await.unwrap();
    for hour in 0..14 {
        company.wait(HOURS - 1);
        assert!(leavers::take_recheck(ledger,).await.unwrap().is_none());
        company.wait(1);
        let mut recheck = due(&company).await;
        assert!(
            leavers::take_recheck(ledger,).await.unwrap().is_none(),
            "a second server must not spend the same token"
        );
        assert_eq!(recheck.refresh_token, hour.to_string());
        leavers::rotate_refresh_token(ledger, &mut recheck, &(hour + 1).to_string()).await.unwrap();
        leavers::confirm_recheck(ledger, &recheck, &staff()).await.unwrap();
    }
    assert_eq!(alice.works(&company).await, [true, true]);

    company.wait(HOURS);
    leavers::confirm_recheck(ledger, &due(&company).await, &json!({"email": "alice@home.example"})).await.unwrap();
    assert_eq!(alice.works(&company).await, [false, true]);
    assert!(!confirmations::claims_of(ledger, HOME, "alice").await.unwrap().unwrap().contains_key("groups"));
    assert!(newest_deed(&company).await.ends_with("no role. It sent no claim groups."));
}

async fn a_leaver_loses_everything_on_record_and_for_good(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let alice = Alice::join(&company).await;
    let directive = company.direct(&["read"]).await;
    confirmations::keep_refresh_token(ledger, &home(), "alice", "r").await.unwrap();
    leavers::hasten_rechecks(ledger, &Viewer::operator(), "home").await.unwrap();
    leavers::end_leaver(ledger, &due(&company).await, "refused").await.unwrap();

    assert!(newest_deed(&company).await.starts_with("Whosent ended the sessions, tokens, machines' keys"));
    assert!(directives::find(ledger, SYSTEM, directive).await.unwrap().revoked.is_some());
    sign_in(&company, "laptop").await;
    assert_eq!(alice.works(&company).await, [false, false]);
    assert!(credentials::viewer_for_session(ledger, alice.session.expose()).await.is_err());
    company.assert_proves(0, 0).await;
}

async fn a_refusal_counts_only_for_the_newest_token_of_the_present_client(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let alice = Alice::join(&company).await;
    confirmations::keep_refresh_token(ledger, &home(), "alice", "old").await.unwrap();
    company.wait(HOURS);
    let recheck = due(&company).await;
    sign_in(&company, "phone").await;
    confirmations::keep_refresh_token(ledger, &home(), "alice", "new").await.unwrap();
    leavers::end_leaver(ledger, &recheck, "refused").await.unwrap();
    assert_eq!(alice.works(&company).await, [true, true]);

    let client = Some(OidcClient { id: "another".into(), secret: None });
    settings::put(ledger, &Viewer::operator(), &Issuer { client, ..home() }).await.unwrap();
    company.wait(HOURS);
    assert!(leavers::take_recheck(ledger,).await.unwrap().is_none());
}

async fn a_logout_during_a_recheck_waits_for_it_and_is_not_lost(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    Alice::join(&company).await;
    confirmations::keep_refresh_token(ledger, &home(), "alice", "first").await.unwrap();
    company.wait(HOURS);
    let mut recheck = due(&company).await;
    leavers::log_out(ledger, &home(), Some("alice"), None).await.unwrap();
    assert!(leavers::take_recheck(ledger,).await.unwrap().is_none(), "a provider takes a token used twice for stolen");
    leavers::rotate_refresh_token(ledger, &mut recheck, "second").await.unwrap();
    leavers::confirm_recheck(ledger, &recheck, &staff()).await.unwrap();

    let recheck = due(&company).await;
    assert_eq!(recheck.refresh_token, "second");
    leavers::postpone_recheck(ledger, &recheck).await.unwrap();
    assert!(leavers::take_recheck(ledger,).await.unwrap().is_none());
    company.wait(5);
    due(&company).await;
}

async fn a_logout_ends_the_sessions_that_it_names(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    let alice = Alice::join(&company).await;
    let phone = sign_in(&company, "phone").await;
    let is_open = async |session: &Secret| credentials::viewer_for_session(ledger, session.expose()).await.is_ok();
    let logout = |changes: Value| {
        let mut claims = json!({"aud": "whosent", "iat": ledger.now().utc().timestamp(), "jti": changes.to_string(),
            "events": {"http://schemas.openid.net/event/backchannel-logout": {}}});
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims
    };
    let now = ledger.now().utc().timestamp();
    let unsound = [
        json!({"aud": "another"}),
        json!({"iss": PARTNER}),
        json!({"nonce": "n"}),
        json!({"events": {}}),
        json!({"sub": null}),
        json!({"jti": null}),
        json!({"exp": now}),
        json!({"iat": now - 600}),
        json!({"iat": now + 600}),
    ];
    let forged = company.sign(PARTNER, logout(json!({"iss": HOME})));
    for token in unsound.map(|changes| company.sign(HOME, logout(changes))).into_iter().chain([forged, "a.b".into()]) {
        assert_oauth(company.authority.log_out("home", &token).await, OAuthError::InvalidRequest);
    }
    assert!(is_open(&alice.session).await);

    let by_sid = company.sign(HOME, logout(json!({"sub": null, "sid": "laptop", "exp": null})));
    company.authority.log_out("home", &by_sid).await.unwrap();
    assert_eq!([is_open(&alice.session).await, is_open(&phone).await], [false, true]);
    assert_eq!(alice.works(&company).await, [true, true]);

    let by_subject = company.sign(HOME, logout(json!({})));
    company.authority.log_out("home", &by_subject).await.unwrap();
    assert!(!is_open(&phone).await);
    assert_eq!(alice.works(&company).await, [false, false], "there is no refresh token to ask by");
    assert!(newest_deed(&company).await.ends_with("because home signed them out."));

    let later = sign_in(&company, "laptop").await;
    company.authority.log_out("home", &by_subject).await.unwrap();
    assert!(is_open(&later).await, "a logout that is sent again ends nothing");
}

async fn an_erasure_takes_the_claims_and_the_refresh_token(database: Database) {
    let company = Company::new(database).await;
    let ledger = &company.ledger;
    Alice::join(&company).await;
    company.direct(&["read"]).await;
    confirmations::keep_refresh_token(ledger, &home(), "alice", "r").await.unwrap();
    let claims = confirmations::claims_of(ledger, HOME, "alice").await.unwrap().unwrap();
    assert_eq!((&claims["email"], claims.get("nonce")), (&json!("alice@home.example"), None));
    company.wait(2 * HOURS);
    let alice = Erasing::Person { subject: "alice".into(), issuer: None };
    erasure::erase(ledger, &Viewer::operator(), SYSTEM, alice, "Asked").await.unwrap();
    assert!(confirmations::claims_of(ledger, HOME, "alice").await.unwrap().is_none());
    assert!(leavers::take_recheck(ledger,).await.unwrap().is_none());
}

#[tokio::test]
async fn a_providers_user_is_found_and_erased_by_their_verified_address() {
    let company = Company::new(None).await;
    let operator = Viewer::operator();
    let ledger = &company.ledger;
    let machine = sources::for_key(ledger, Alice::join(&company).await.key.expose()).await.unwrap();
    let index = company.send(&machine, json!({"kind": "prompt", "text": "Hello"})).await.unwrap();
    let person = company.reader().await.record(index).await.unwrap().person.clone().unwrap();
    assert_eq!((person.subject.as_str(), person.label()), ("alice", "Alice Example"));
    let found = person_search::find(ledger, &operator, &"Alice@Home.example".into()).await.unwrap();
    assert_eq!((found[0].records, Vec::from_iter(&found[0].names)), (1, vec![&"Alice Example".to_owned()]));
    let erasing = Erasing::Person { subject: "alice@home.example".into(), issuer: None };
    erasure::erase(ledger, &operator, SYSTEM, erasing, "Asked").await.unwrap();
    assert!(company.reader().await.record(index).await.unwrap().person.is_none());
}

#[tokio::test]
async fn an_unverified_address_gives_no_directive() {
    let company = Company::new(None).await;
    let resource = Resource { system: SYSTEM.into(), upstream: None };
    let consent = company.consent(&["read"]);
    let directive = company.authority.draft_directive((HOME, "alice"), "planner", &resource, consent).await.unwrap();
    let nonce = directive::nonce(&canonical(&directive).unwrap());
    let id_token = company.sign(HOME, json!({"aud": "whosent", "email": "alice@home.example", "nonce": nonce}));
    let refusal = company.authority.give_signed_directive(SYSTEM, &directive, &home(), &id_token).await.unwrap_err();
    assert!(refusal.to_string().contains("email_verified"), "{refusal}");
    assert!(confirmations::claims_of(&company.ledger, HOME, "alice").await.unwrap().is_none());
}

whosent_testkit::on_both_engines!(
    nothing_works_after_twelve_unconfirmed_hours_until_the_next_sign_in,
    hourly_rechecks_keep_roles_in_force_and_follow_the_claims,
    a_leaver_loses_everything_on_record_and_for_good,
    a_refusal_counts_only_for_the_newest_token_of_the_present_client,
    a_logout_during_a_recheck_waits_for_it_and_is_not_lost,
    a_logout_ends_the_sessions_that_it_names,
    an_erasure_takes_the_claims_and_the_refresh_token,
);
