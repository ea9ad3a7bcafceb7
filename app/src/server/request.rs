use std::net::{IpAddr, Ipv4Addr};

use chrono_tz::Tz;
use cookie::{Cookie, SameSite, time::Duration};
use http::{
    HeaderMap, StatusCode,
    header::{ACCEPT, SET_COOKIE},
    request::Parts,
};
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use whosent_evidence::Timestamp;
use whosent_governance::{Reader, read::access};
use whosent_identity::{
    Authority, CredentialKind, Role, SignedIn, Upstream, Viewer,
    accounts::credentials,
    second_factor::{STEP_LIFETIME, SecondStep},
    settings,
};
use whosent_log::{Error, GatewayRules, Ledger, Secret};
use whosent_service::{
    Query,
    export::RunningExports,
    figure_jobs::FigureJobs,
    http::{ApiError, cookie},
};

use super::PageContext;
use crate::{LabCase, Problem, Visit};

const LOGS_IN_MENU: usize = 16;
const ZONE_COOKIE: &str = "whosent-zone";
const THEME_COOKIE: &str = "whosent-theme";
const BROWSER_COOKIE: &str = "whosent-browser";
const BROWSER_LIFETIME: Duration = Duration::hours(1);
const PREFERENCE_LIFETIME: Duration = Duration::days(400);

/// A browser's request, and the cookies of its answer.
pub struct Request {
    context: PageContext,
    headers: HeaderMap,
    client: IpAddr,
    response: ResponseOptions,
}

/// Runs the body of a server function, and gives the answer the status of its problem.
pub(crate) async fn respond<T, Work: Future<Output = Result<T, Problem>>>(
    work: impl FnOnce(Request) -> Work,
) -> Result<T, Problem> {
    let (Some(context), Some(parts), Some(response)) = (use_context(), use_context::<Parts>(), use_context()) else {
        return Err(ApiError::internal("a server function ran outside a request").into());
    };
    let request = Request { response, ..Request::new(context, &parts) };
    // A form that was posted before the page came alive is sent back to its page, problem and all.
    let response = (parts.method == http::Method::GET || !request.wants_page()).then(|| request.response.clone());
    work(request).await.inspect_err(|problem| {
        if let (Some(response), Ok(status)) = (response, StatusCode::from_u16(problem.status)) {
            response.set_status(status);
        }
    })
}

impl Request {
    /// The client's address is read from an [`IpAddr`] among the extensions.
    pub fn new(context: PageContext, parts: &Parts) -> Self {
        let client = parts.extensions.get().copied().unwrap_or(Ipv4Addr::UNSPECIFIED.into());
        Self { context, headers: parts.headers.clone(), client, response: ResponseOptions::default() }
    }

    pub(crate) async fn viewer(&self) -> Result<Viewer, Problem> {
        match self.context.state.signed_in_viewer(&self.headers).await {
            Err(Error::Unauthenticated) => Err(Problem::new(401, Problem::SIGNED_OUT)),
            found => Ok(found?),
        }
    }

    /// A time that was typed into that field, on the reader's clocks.
    pub(crate) fn time(&self, field: &str, typed: Option<String>) -> Result<Option<Timestamp>, Problem> {
        let time = super::filled(typed).map(|text| whosent_governance::parse_recent_time(&text, self.zone()));
        time.transpose().map_err(|error| Problem::from(error).at(field))
    }

    /// For the page at that path.
    pub async fn visit(&self, path: &str) -> Result<Visit, Error> {
        let mut visit = Visit {
            zone: self.zone().name().into(),
            theme: self.cookie(THEME_COOKIE).unwrap_or_default(),
            address: self.context.state.address.clone(),
            assets: self.context.assets.clone(),
            ..Visit::default()
        };
        let viewer = match self.context.state.signed_in_viewer(&self.headers).await {
            Err(Error::Unauthenticated) => return Ok(visit),
            found => found?,
        };
        visit.account = viewer.name().map(str::to_owned);
        visit.administers = viewer.roles().iter().any(|held| held.role == Role::Admin);
        visit.links_identities = viewer.links_identities();
        visit.handles_requests = viewer.roles().iter().any(|held| held.role == Role::Compliance);
        let reading = viewer.roles().iter().filter(|held| !matches!(held.role, Role::Admin | Role::Member));
        visit.reading_roles = reading.map(|held| held.system.clone()).collect();
        let readers = access::readers(self.ledger(), &viewer).await?;
        visit.logs = readers.iter().map(|reader| (reader.head().name.clone(), reader.head().title.clone())).collect();
        visit.logs.sort_by_key(|(name, _)| whosent_log::is_admin_log(name));
        visit.loaded_for = crate::links::system_in(path).map(Into::into);
        visit.has_more_logs = visit.logs.len() > LOGS_IN_MENU;
        if visit.has_more_logs {
            visit.logs.retain(|(name, _)| name == whosent_log::ADMIN_LOG || Some(name) == visit.loaded_for.as_ref());
        }
        let lenient =
            settings::all::<GatewayRules>(self.ledger()).await?.into_iter().filter(|rules| rules.allows_undirected);
        let is_readable = |system: &String| visit.logs.iter().any(|(name, _)| name == system);
        visit.allowing_undirected = lenient.map(|rules| rules.system).filter(is_readable).collect();
        visit.has_lab = !self.lab(&viewer).is_empty();
        Ok(visit)
    }

    pub fn zone(&self) -> Tz {
        self.cookie(ZONE_COOKIE).and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC)
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.context.state.ledger
    }

    /// The lab's cases hold a whole log, so they are for those who read them all.
    pub(crate) fn lab(&self, viewer: &Viewer) -> &[LabCase] {
        if viewer.reads_everything() { &self.context.lab } else { &[] }
    }

    pub(crate) fn exports(&self) -> &RunningExports {
        &self.context.state.exports
    }

    pub(crate) fn figure_jobs(&self) -> &FigureJobs {
        &self.context.state.figures
    }

    /// Has the gateway ask those upstreams for their tools, and returns why any of them gave none.
    pub(crate) async fn discover(&self, upstreams: Vec<Upstream>) -> Vec<String> {
        (self.context.discovery)(upstreams).await
    }

    pub(crate) fn authority(&self) -> &Authority {
        &self.context.state.authority
    }

    /// A random value by which this browser is known again when it comes back from a provider.
    pub(crate) fn browser(&self) -> Result<String, Problem> {
        let kept = self.cookie(BROWSER_COOKIE).filter(|value| !value.is_empty());
        let value = kept.map_or_else(whosent_identity::random_id, Ok)?;
        self.set_cookie(BROWSER_COOKIE, &value, BROWSER_LIFETIME);
        Ok(value)
    }

    pub(crate) fn address(&self) -> &str {
        &self.context.state.address
    }

    pub(crate) fn client(&self) -> IpAddr {
        self.client
    }

    pub(crate) async fn reader(&self, system: &str) -> Result<Reader, Problem> {
        Ok(access::reader(self.ledger(), &self.viewer().await?, system).await?)
    }

    /// `own` names the page's parameters that are not filters.
    pub(crate) async fn reader_and_query(
        &self,
        system: &str,
        query: Option<String>,
        own: &[&str],
    ) -> Result<(Reader, Query), Problem> {
        Ok((self.reader(system).await?, Query::parse(&query.unwrap_or_default(), self.zone(), own)?))
    }

    pub(crate) fn begin_session(&self, session: &Secret) {
        let lifetime = Duration::seconds(CredentialKind::Session.lifetime().num_seconds());
        self.set_cookie(&self.context.state.session_cookie_name(), session.expose(), lifetime);
    }

    /// After the right password. Returns where the browser goes: to `next`, or first to its second factor.
    pub(crate) fn let_in(&self, signed_in: &SignedIn, next: &str) -> String {
        match signed_in {
            SignedIn::Session(session) => {
                self.begin_session(session);
                self.continue_at(next)
            }
            SignedIn::SecondStep(step) => {
                self.set_cookie(
                    &self.step_cookie_name(),
                    step.expose(),
                    Duration::seconds(STEP_LIFETIME.num_seconds()),
                );
                self.continue_at(&crate::links::second_factor(super::local_path(next)))
            }
        }
    }

    pub(crate) async fn second_step(&self) -> Result<SecondStep, Problem> {
        Ok(SecondStep::resume(self.authority(), &self.cookie(&self.step_cookie_name()).unwrap_or_default()).await?)
    }

    fn step_cookie_name(&self) -> String {
        format!("{}-second-step", self.ledger().installation())
    }

    pub(crate) async fn end_session(&self) -> Result<(), Error> {
        let name = self.context.state.session_cookie_name();
        self.set_cookie(&name, "", Duration::ZERO);
        credentials::close_session(self.ledger(), &self.cookie(&name).unwrap_or_default()).await
    }

    pub(crate) fn set_preferences(&self, zone: Tz, theme: &str) {
        self.set_cookie(ZONE_COOKIE, zone.name(), PREFERENCE_LIFETIME);
        self.set_cookie(THEME_COOKIE, theme, PREFERENCE_LIFETIME);
    }

    /// Takes the zone of the reader's device, unless they have chosen one.
    pub(crate) fn suggest_zone(&self, name: &str) {
        if let (None, Ok(zone)) = (self.cookie(ZONE_COOKIE), name.parse::<Tz>()) {
            self.set_cookie(ZONE_COOKIE, zone.name(), PREFERENCE_LIFETIME);
        }
    }

    /// Returns where the browser should go next, and sends it there if it posted a plain form.
    pub(crate) fn continue_at(&self, next: &str) -> String {
        self.leave_for(super::local_path(next).into())
    }

    /// As [`Self::continue_at`], for a URL that the server made.
    pub(crate) fn leave_for(&self, url: String) -> String {
        if self.wants_page() {
            leptos_axum::redirect(&url);
        }
        url
    }

    fn wants_page(&self) -> bool {
        self.headers.get(ACCEPT).and_then(|accept| accept.to_str().ok()).is_some_and(|all| all.contains("text/html"))
    }

    fn cookie(&self, name: &str) -> Option<String> {
        cookie(&self.headers, name)
    }

    fn set_cookie(&self, name: &str, value: &str, lifetime: Duration) {
        let cookie = Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax).max_age(lifetime);
        let cookie = cookie.secure(self.context.state.address.starts_with("https:")).build();
        if let Ok(line) = cookie.encoded().to_string().parse() {
            self.response.append_header(SET_COOKIE, line);
        }
    }
}
