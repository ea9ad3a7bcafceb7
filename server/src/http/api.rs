//! The routes that programs call. The router and the OpenAPI document are made from the one list.

use axum::{Json, extract::State, routing::head};
use utoipa::{
    IntoParams, Modify, OpenApi,
    openapi::{
        self, Content, ObjectBuilder, Ref, Required, ResponseBuilder, Type,
        path::{Parameter, ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};
use whosent_governance::Filter;
use whosent_service::{AppState, http::ApiError};

use super::{events, requests, systems, upload, wrong_method};
use crate::telemetry::http as otlp;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Whosent",
        description = "Records what AI agents do, reads it back, and governs it. The OAuth endpoints are described at \
                       /.well-known/oauth-authorization-server, and the gateway speaks its upstreams' protocols."
    ),
    components(schemas(ApiError)),
    security(("bearer" = []))
)]
struct Document;

/// Any route can be refused, and all refusals have one form.
struct Common;

/// The parameters that choose records.
pub struct Filters;

pub fn router() -> OpenApiRouter<AppState> {
    super::manage::added_to(OpenApiRouter::with_openapi(Document::openapi()))
        .routes(routes!(health))
        .routes(routes!(events::record))
        .routes(routes!(events::messages))
        .routes(routes!(events::owner))
        .routes(routes!(events::unread))
        .routes(routes!(otlp::traces))
        .routes(routes!(otlp::logs))
        .routes(routes!(upload::import))
        .routes(routes!(super::findings::list_findings))
        .routes(routes!(super::search::search))
        .routes(routes!(systems::list))
        .routes(routes!(systems::records))
        .routes(routes!(systems::record))
        .routes(routes!(systems::proof))
        .routes(routes!(systems::export))
        .routes(routes!(systems::report))
        .routes(routes!(systems::handover))
        .routes(routes!(systems::incident))
        .routes(routes!(systems::headers))
        .routes(routes!(systems::checkpoint))
        .routes(routes!(systems::consistency))
        .routes(routes!(systems::inventory))
        .routes(routes!(requests::letter))
        .routes(routes!(requests::export_request))
        // A HEAD request would put an export on record that never took place.
        .route("/v1/systems/{system}/export", head(wrong_method))
        .route("/v1/systems/{system}/reports/{index}", head(wrong_method))
        .route("/v1/requests/{index}/export", head(wrong_method))
        .route("/v1/systems/{system}/handover", head(wrong_method))
        .route("/v1/systems/{system}/incidents/{index}/export", head(wrong_method))
}

pub fn document() -> openapi::OpenApi {
    let mut document = router().into_openapi();
    Common.modify(&mut document);
    document
}

pub async fn serve_document() -> Json<openapi::OpenApi> {
    Json(document())
}

/// Whether the database answers
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, description = "It does", body = String)))]
async fn health(State(state): State<AppState>) -> Result<&'static str, ApiError> {
    state.ledger.ping().await.map_err(|_| ApiError::new(503, "the database does not answer"))?;
    Ok("ok\n")
}

impl Modify for Common {
    fn modify(&self, document: &mut openapi::OpenApi) {
        let mut bearer = Http::new(HttpAuthScheme::Bearer);
        bearer.description = Some(
            "An API token, which must be one that writes for a change. An ingest key or an agent's token for events"
                .into(),
        );
        document.components.get_or_insert_default().add_security_scheme("bearer", SecurityScheme::Http(bearer));
        let problem = ResponseBuilder::new()
            .description("A refusal or a failure, as in RFC 9457")
            .content("application/problem+json", Content::new(Some(Ref::from_schema_name("Problem"))))
            .build();
        for operation in document.paths.paths.values_mut().flat_map(|path| [&mut path.get, &mut path.post]).flatten() {
            operation.responses.responses.extend(["4XX", "5XX"].map(|class| (class.into(), problem.clone().into())));
        }
    }
}

impl IntoParams for Filters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let parameter = |(name, words): (&str, Vec<String>)| {
            let text = ObjectBuilder::new().schema_type(Type::String).enum_values((!words.is_empty()).then_some(words));
            let meaning = match name {
                "from" | "to" => Some("An RFC 3339 time, or a date or a local time in the zone"),
                "q" => Some("Words, whatever their case or accents. To find a person by them is recorded as a look"),
                "token" => Some("The index of a token's record. It finds what relies on that token"),
                "person" => Some("A subject, an e-mail address or a pseudonym. The look is recorded"),
                "about" => Some("Likewise, and it finds only the records that are about that person"),
                "issuer" => Some("Chooses among people who share a subject; none chooses the one with no issuer"),
                "zone" => Some("An IANA name; UTC by default"),
                _ => None,
            };
            let named = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Query).required(Required::False);
            named.description(meaning).schema(Some(text)).build()
        };
        Filter::parameters().into_iter().chain([("zone", Vec::new())]).map(parameter).collect()
    }
}
