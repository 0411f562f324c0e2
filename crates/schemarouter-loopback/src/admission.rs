//! A bound on connections. One past it is told so at once, where it would otherwise wait unseen.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    http::{StatusCode, header},
};
use hyper::server::conn::http1::Builder;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::Semaphore,
};

/// The most connections that a server serves at once.
pub const MAX_CONNECTIONS: usize = 4096;
/// Longer than clients keep an idle connection, so that they close it first.
const MAX_SILENCE: Duration = Duration::from_secs(120);
const MAX_SILENCE_WITHOUT_A_PLACE: Duration = Duration::from_secs(1);

pub(crate) struct Admission {
    routes: Router,
    refusal: Router,
    room: Arc<Semaphore>,
}

impl Admission {
    pub(crate) fn new(routes: Router, places: usize) -> Self {
        let headers = [(header::RETRY_AFTER, "1"), (header::CONNECTION, "close")];
        let words = "too many connections are open\n";
        Self {
            routes,
            refusal: Router::new().fallback((StatusCode::SERVICE_UNAVAILABLE, headers, words)),
            room: Arc::new(Semaphore::new(places)),
        }
    }

    /// Answers a connection until it closes, or is silent between requests for too long.
    pub(crate) fn take(&self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let place = self.room.clone().try_acquire_owned();
        let (routes, silence) = match place {
            Ok(_) => (self.routes.clone(), MAX_SILENCE),
            Err(_) => (self.refusal.clone(), MAX_SILENCE_WITHOUT_A_PLACE),
        };
        let connection = Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(silence)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
        tokio::spawn(async move {
            connection.await.unwrap_or_default();
            drop(place);
        });
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};

    use super::*;

    async fn status(client: &mut DuplexStream) -> String {
        client.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
        let mut reply = [0; 1000];
        assert!(client.read(&mut reply).await.unwrap() > 12);
        String::from_utf8_lossy(&reply[9..12]).into_owned()
    }

    #[tokio::test(start_paused = true)]
    async fn a_connection_past_the_bound_is_refused_until_an_idle_one_is_closed() {
        let admission = Admission::new(Router::new().fallback("welcome"), 2);
        let connect = || {
            let (client, server) = duplex(1000);
            admission.take(server);
            client
        };
        let (mut used, mut silent) = (connect(), connect());
        assert_eq!(status(&mut used).await, "200");
        assert_eq!(status(&mut connect()).await, "503");
        tokio::time::sleep(MAX_SILENCE - Duration::from_secs(1)).await;
        assert_eq!(status(&mut connect()).await, "503");
        tokio::time::sleep(Duration::from_secs(2)).await;
        assert_eq!(silent.read(&mut [0]).await.unwrap(), 0);
        for client in &mut [connect(), connect()] {
            assert_eq!(status(client).await, "200");
        }
    }
}
