//! The two checks in front of every route.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderName, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

pub(crate) async fn own_site(
    State(authorities): State<Arc<[String]>>,
    request: Request,
    next: Next,
) -> Response {
    let is_ours = |authority: &str| {
        authorities
            .iter()
            .any(|own| own.eq_ignore_ascii_case(authority))
    };
    let is_own_page = text(&request, header::ORIGIN)
        .is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_ours));
    if is_own_page && text(&request, header::HOST).is_some_and(is_ours) {
        return next.run(request).await;
    }
    (
        StatusCode::FORBIDDEN,
        "the Host or Origin is not this server's\n",
    )
        .into_response()
}

pub(crate) async fn token(State(own): State<Arc<str>>, request: Request, next: Next) -> Response {
    let bearer = text(&request, header::AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    if bearer.is_some_and(|(_, token)| token.as_bytes().ct_eq(own.as_bytes()).into()) {
        return next.run(request).await;
    }
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    (
        StatusCode::UNAUTHORIZED,
        challenge,
        "the bearer token is missing or wrong\n",
    )
        .into_response()
}

fn text(request: &Request, name: HeaderName) -> Option<&str> {
    let value = request.headers().get(name)?;
    Some(value.to_str().unwrap_or_default())
}
