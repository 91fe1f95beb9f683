//! What is the same for every operation in the OpenAPI document, so that no handler repeats it.

use utoipa::PartialSchema;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn, PathItem};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Info, License, OpenApi, Ref, RefOr, Required, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use crate::auth::API_KEY;
use crate::error::{AgentProblem, Problem, is_agent_path};

const PERSON: &str = "accessToken";
const KEY: &str = "apiKey";
const BOT: &str = "botSecret";

#[derive(utoipa::OpenApi)]
#[openapi(components(schemas(Problem, AgentProblem)))]
struct Shared;

/// File a feature's operations under one heading.
pub fn tagged<S: Clone + Send + Sync + 'static>(tag: &str, mut routes: OpenApiRouter<S>) -> OpenApiRouter<S> {
    for operation in routes.get_openapi_mut().paths.paths.values_mut().flat_map(operations) {
        operation.tags = Some(vec![tag.to_owned()]);
    }
    routes
}

/// For a second copy of some routes, since an operation's id is unique.
pub fn suffixed<S: Clone + Send + Sync + 'static>(suffix: &str, mut routes: OpenApiRouter<S>) -> OpenApiRouter<S> {
    for operation in routes.get_openapi_mut().paths.paths.values_mut().flat_map(operations) {
        operation.operation_id.iter_mut().for_each(|id| id.push_str(suffix));
    }
    routes
}

/// Merge the groups' documents. An operation needs its prefix's credential unless it says `security(())`.
pub fn document(groups: impl IntoIterator<Item = OpenApi>) -> OpenApi {
    let mut document = groups.into_iter().fold(<Shared as utoipa::OpenApi>::openapi(), OpenApi::merge_from);
    document.info = Info::new("Esteira", env!("CARGO_PKG_VERSION"));
    document.info.description = Some("People, bots and AI agents working in one BPMN process.".to_owned());
    document.info.license = Some(License::new(env!("CARGO_PKG_LICENSE")));
    let components = document.components.get_or_insert_default();
    for scheme in [PERSON, BOT] {
        components.add_security_scheme(scheme, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    }
    components.add_security_scheme(KEY, SecurityScheme::ApiKey(ApiKey::Header(ApiKeyValue::new(API_KEY))));
    for (path, item) in &mut document.paths.paths {
        let (scheme, problem) = if is_agent_path(path) { (BOT, "AgentProblem") } else { (PERSON, "Problem") };
        operations(item).for_each(|operation| complete(operation, path, scheme, problem));
    }
    document
}

fn complete(operation: &mut Operation, path: &str, scheme: &str, problem: &str) {
    let in_path = |name| {
        ParameterBuilder::new()
            .name(name)
            .parameter_in(ParameterIn::Path)
            .required(Required::True)
            .schema(Some(String::schema()))
    };
    let names = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let declared = operation
        .parameters
        .take()
        .into_iter()
        .flatten()
        .filter(|it| !matches!(it, RefOr::T(it) if it.parameter_in == ParameterIn::Path));
    let parameters: Vec<_> = names.map(|name| RefOr::T(in_path(name).build())).chain(declared).collect();
    operation.parameters = (!parameters.is_empty()).then_some(parameters);
    let schemes = [scheme].into_iter().chain(path.starts_with("/api/a/").then_some(KEY));
    operation.security.get_or_insert_with(|| schemes.map(|name| SecurityRequirement::new(name, [""; 0])).collect());
    let responses = &mut operation.responses.responses;
    for response in responses.values_mut() {
        if let RefOr::T(response) = response
            && response.description.is_empty()
        {
            response.description = "Success".to_owned();
        }
    }
    let content = Content::new(Some(Ref::from_schema_name(problem)));
    responses.insert(
        "default".to_owned(),
        ResponseBuilder::new().description("Error").content("application/json", content).into(),
    );
}

fn operations(item: &mut PathItem) -> impl Iterator<Item = &mut Operation> {
    [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten()
}
