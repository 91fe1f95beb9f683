//! Accepting and serving HTTP connections.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use esteira_http::ClientIp;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tower::ServiceExt;

use crate::proxies::TrustedProxies;
use crate::server::stopped;

/// For a request's headers, and so for an idle connection too. It outlasts the usual proxy's 60 s.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
const LINGER: Duration = Duration::from_secs(5);

/// Returns once it has been told to stop and the requests in progress are answered.
pub async fn accept(
    listener: TcpListener,
    router: Router,
    proxies: Arc<TrustedProxies>,
    stopping: watch::Receiver<bool>,
) {
    let (mut connections, mut stop) = (JoinSet::new(), pin!(stopped(stopping.clone())));
    loop {
        tokio::select! {
            () = &mut stop => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((stream, peer)) => {
                    connections.spawn(serve(stream, peer.ip(), router.clone(), proxies.clone(), stopping.clone()));
                }
                Err(error) => {
                    tracing::error!(%error, "a connection was not accepted");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn serve(
    mut stream: TcpStream,
    peer: IpAddr,
    router: Router,
    proxies: Arc<TrustedProxies>,
    stopping: watch::Receiver<bool>,
) {
    let router = router.map_request(move |mut request: Request<Incoming>| {
        let client = ClientIp(proxies.client(peer, request.headers()));
        request.extensions_mut().insert(client);
        request
    });
    let _ = stream.set_nodelay(true);
    let mut stop = pin!(stopped(stopping));
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router)));
        tokio::select! {
            biased;
            _ = &mut connection => {}
            () = &mut stop => {
                connection.as_mut().graceful_shutdown();
                return drop(connection.await);
            }
        }
    }
    // Closing on a body that we refused unread would reset the connection, and its sender would never see why.
    let _ = stream.shutdown().await;
    let _ = tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
