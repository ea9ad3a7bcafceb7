//! Proves who someone is, and whom an agent acts for. What they may then do is the ledger's to decide.

pub mod accounts;
mod admission;
mod authority;
mod logout;
pub mod machines;
mod oauth;
mod oidc;
mod password;
mod provider;
mod recheck;
mod roles;
pub mod second_factor;
pub mod settings;
mod sign_in;
pub mod sources;
pub mod systems;
pub mod tool_access;
mod tool_token;
mod turns;
pub mod viewer;

pub use accounts::{
    Account,
    approvals::{AwaitedApproval, Proposed},
    credentials::{CredentialKind, Password, TokenInfo},
    leavers::Recheck,
    provided::ProvidedSession,
};
pub use admission::Admitted;
pub use authority::{Authority, DEFAULT_TOKEN_SECONDS, Resource};
pub use oauth::{
    ACCESS_TOKEN_TYPE, Client, Consent, MAX_DIRECTIVE_DAYS, OAuthError, Offer, OfferedTool, Registration,
    TOKEN_EXCHANGE, TokenRequest, TokenResponse,
};
pub use oidc::Returned;
pub use password::MIN_PASSWORD_CHARS;
pub use provider::{http_client, root_cause, tls_provider};
pub use recheck::Rechecked;
pub use roles::{HeldRole, Role, Scope};
pub use settings::{
    Administered,
    agent::{Agent, checked_redirect_uri},
    allowance::{Allowance, Allowed},
    catalogue::{Catalogue, Listing, Offering},
    issuer::{Issuer, OidcClient, RoleRule, checked_provider_url},
    mail::MailServer,
    siem::Siem,
    upstream::{Credential, Target, Upstream, checked_tool},
    webhook::Webhook,
};
pub use sign_in::{SignedIn, accept_invitation, change_password, manage_second_factors, network_of, set_up, sign_in};
pub use tool_access::ToolAccess;
pub use tool_token::RecordedCall;
pub use viewer::Viewer;
pub use whosent_store::sources::SourceInfo;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the name or the password is wrong")]
    WrongPassword,
    #[error("there have been too many attempts; try again in {} minutes", sign_in::WINDOW.num_minutes())]
    Throttled,
    #[error("a password has {MIN_PASSWORD_CHARS} to {} characters", password::MAX_PASSWORD_CHARS)]
    PasswordLength,
    #[error("{0}")]
    SecondFactor(String),
    #[error("this step has ended; give your password again")]
    StepEnded,
    /// A provider is down, or answered what it should not.
    #[error("{0}")]
    Provider(String),
    #[error("{0}")]
    SignInRefused(String),
    #[error("{reason}")]
    BadToken {
        reason: String,
        /// The token's agents, if a trusted issuer signed it and it has not expired. Only then is the attempt worth a
        /// record.
        genuine: Option<Vec<String>>,
    },
    #[error("{1}")]
    OAuth(OAuthError, String),
    #[error(transparent)]
    Ledger(#[from] whosent_log::Error),
}

impl From<whosent_store::Error> for Error {
    fn from(error: whosent_store::Error) -> Self {
        whosent_log::Error::from(error).into()
    }
}

fn internal(cause: impl ToString) -> Error {
    whosent_log::Error::Internal(cause.to_string()).into()
}

/// 128 bits, in hex.
pub fn random_id() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(internal)?;
    Ok(hex::encode(bytes))
}
