//! The two ceremonies of WebAuthn. Options and answers cross as the JSON that browsers read and write.

use serde::{Deserialize, Serialize};
use url::Url;
use webauthn_rs::prelude::{
    AuthenticationResult, Passkey, PasskeyAuthentication, PasskeyRegistration, Uuid, Webauthn, WebauthnBuilder,
};
use whosent_evidence::Hash;
use whosent_log::Ticket;

use crate::{Error, internal};

/// A challenge that a browser was given. It is answered once.
#[derive(Serialize, Deserialize)]
pub(super) enum Ceremony {
    Registration(PasskeyRegistration),
    Authentication(PasskeyAuthentication),
}

impl Ticket for Ceremony {
    const KIND: &str = "ceremony";
}

pub(super) struct RelyingParty(Webauthn);

impl RelyingParty {
    /// `None` where browsers allow no passkey: at an IP address, or without TLS on another machine.
    pub fn at(address: &str) -> Option<Self> {
        let origin = Url::parse(address).ok()?;
        let domain = origin.domain()?;
        let is_secure = origin.scheme() == "https" || domain.rsplit('.').next() == Some("localhost");
        let party = WebauthnBuilder::new(domain, &origin).ok()?.rp_name("Whosent").build();
        party.ok().filter(|_| is_secure).map(Self)
    }

    /// `user` stands for the account on the authenticator.
    pub fn begin_registration(&self, user: Hash, name: &str, known: &[Passkey]) -> Result<(String, Ceremony), Error> {
        let user = Uuid::from_bytes(std::array::from_fn(|at| user.0[at]));
        let known = known.iter().map(|key| key.cred_id().clone()).collect();
        let (options, state) = self.0.start_passkey_registration(user, name, name, Some(known)).map_err(internal)?;
        Ok((serde_json::to_string(&options.public_key).map_err(internal)?, Ceremony::Registration(state)))
    }

    pub fn begin_authentication(&self, known: &[Passkey]) -> Result<(String, Ceremony), Error> {
        let (options, state) = self.0.start_passkey_authentication(known).map_err(internal)?;
        Ok((serde_json::to_string(&options.public_key).map_err(internal)?, Ceremony::Authentication(state)))
    }

    pub fn register(&self, answer: &str, ceremony: Option<Ceremony>) -> Result<Passkey, Error> {
        let (Ok(answer), Some(Ceremony::Registration(state))) = (serde_json::from_str(answer), ceremony) else {
            return Err(no_answer());
        };
        self.0.finish_passkey_registration(&answer, &state).map_err(refused)
    }

    pub fn authenticate(&self, answer: &str, ceremony: Option<Ceremony>) -> Result<AuthenticationResult, Error> {
        let (Ok(answer), Some(Ceremony::Authentication(state))) = (serde_json::from_str(answer), ceremony) else {
            return Err(no_answer());
        };
        self.0.finish_passkey_authentication(&answer, &state).map_err(refused)
    }
}

pub(super) fn refused(cause: impl std::fmt::Display) -> Error {
    Error::SecondFactor(format!("the passkey is refused: {cause}"))
}

fn no_answer() -> Error {
    Error::SecondFactor("the browser gave no passkey; try again, or use another way".into())
}
