//! Lambda kills a function at its deadline, with no answer and no word in the log about what it was doing.

use std::time::{Duration, SystemTime};

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use esteira_core::Error;
use esteira_http::ApiError;
use lambda_runtime::Context;

/// For sending the answer.
const MARGIN: Duration = Duration::from_millis(500);

/// How long an invocation may still work.
pub fn time_left(context: &Context) -> Duration {
    context.deadline().duration_since(SystemTime::now()).unwrap_or_default().saturating_sub(MARGIN)
}

/// Give up on a request while there is time to say so. To the store that is a crash, which loses nothing acknowledged.
pub(crate) async fn answer_in_time(request: Request, next: Next) -> Result<Response, ApiError> {
    let left = request.extensions().get::<Context>().map_or(Duration::MAX, time_left);
    let answer = tokio::time::timeout(left, next.run(request)).await;
    Ok(answer.map_err(|_| Error::unavailable("the request reached the function's deadline"))?)
}
