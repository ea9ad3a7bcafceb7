use http::HeaderMap;
use whosent_identity::{Authority, Viewer, accounts::credentials};
use whosent_log::{Error, Ledger, Secret};

use crate::{export::RunningExports, figure_jobs::FigureJobs, http::cookie};

/// What all requests to one server share. A clone is cheap.
#[derive(Clone)]
pub struct AppState {
    pub ledger: Ledger,
    pub authority: Authority,
    /// Where people reach the server, with no slash at the end.
    pub address: String,
    pub exports: RunningExports,
    pub figures: FigureJobs,
}

impl AppState {
    pub fn new(ledger: &Ledger, address: String, token_seconds: u32) -> Self {
        let authority = Authority::new(ledger.clone(), &address, token_seconds);
        Self {
            ledger: ledger.clone(),
            authority,
            address,
            exports: RunningExports::default(),
            figures: FigureJobs::default(),
        }
    }

    /// Cookies know no ports, so two installations on one host need two names.
    pub fn session_cookie_name(&self) -> String {
        format!("{}-session", self.ledger.installation())
    }

    /// The person whose session cookie is among the headers.
    pub async fn signed_in_viewer(&self, headers: &HeaderMap) -> Result<Viewer, Error> {
        let session = cookie(headers, &self.session_cookie_name()).ok_or(Error::Unauthenticated)?;
        credentials::viewer_for_session(&self.ledger, &session).await
    }
}

pub fn invitation_link(address: &str, code: &Secret) -> String {
    format!("{address}/invitation/{}", code.expose())
}
