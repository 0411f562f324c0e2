//! A bound on connections. One past it is told so at once, where it would otherwise wait unseen.

use std::sync::Arc;

use axum::{
    Extension, Router,
    http::{StatusCode, header},
};
use tokio::sync::Semaphore;

/// The most connections that a server keeps open.
pub const MAX_CONNECTIONS: usize = 4096;

pub(crate) struct Admission {
    routes: Router,
    room: Arc<Semaphore>,
}

impl Admission {
    pub(crate) fn new(routes: Router, places: usize) -> Self {
        let room = Arc::new(Semaphore::new(places));
        Self { routes, room }
    }

    /// The routes of a new connection. They hold its place for as long as it is open.
    pub(crate) fn routes(&self) -> Router {
        let headers = [(header::RETRY_AFTER, "1"), (header::CONNECTION, "close")];
        let refusal = (
            StatusCode::SERVICE_UNAVAILABLE,
            headers,
            "too many connections are open\n",
        );
        match self.room.clone().try_acquire_owned() {
            Ok(place) => self.routes.clone().layer(Extension(Arc::new(place))),
            Err(_) => Router::new().fallback(refusal),
        }
    }
}

#[cfg(test)]
mod tests {
    use axum::{body::Body, extract::Request};
    use tower::ServiceExt;

    use super::*;

    #[tokio::test]
    async fn a_connection_past_the_bound_is_refused_until_one_closes() {
        let admission = Admission::new(Router::new().fallback("welcome"), 2);
        let status = async |routes: &Router| {
            let reply = routes.clone().oneshot(Request::new(Body::empty())).await;
            reply.unwrap().status().as_u16()
        };
        let [first, second, third] = [(); 3].map(|()| admission.routes());
        assert_eq!((status(&first).await, status(&second).await), (200, 200));
        assert_eq!(status(&third).await, 503);
        drop(first);
        assert_eq!(status(&admission.routes()).await, 200);
    }
}
