//! Accepting and serving HTTP connections.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::server::stopped;

/// For a request's headers, and so for an idle connection too. It outlasts the usual proxy's 60 s.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
const LINGER: Duration = Duration::from_secs(5);

/// Returns once it has been told to stop and the requests in progress are answered.
pub async fn accept(listener: TcpListener, router: Router, stopping: watch::Receiver<bool>) {
    let (mut connections, mut stop) = (JoinSet::new(), pin!(stopped(stopping.clone())));
    loop {
        tokio::select! {
            () = &mut stop => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(connections.spawn(serve(stream, router.clone(), stopping.clone()))),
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

async fn serve(mut stream: TcpStream, router: Router, stopping: watch::Receiver<bool>) {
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
