//! A commit is one `TransactWriteItems`, even for a single row: only that call takes the token by which DynamoDB
//! applies a repeated request once.

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::error::{BuildError, ProvideErrorMetadata, SdkError};
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::types::{Delete, Put, TransactWriteItem, Update};
use esteira_core::{Error, Result};
use esteira_store::Backoff;
use esteira_store::ports::{Action, Commit, Condition, Write};

use super::attributes::{Attributes, key_of, number, row_of};
use super::failed;
use crate::calls::causes;

/// What one failed attempt tells us.
#[derive(PartialEq)]
enum Setback {
    /// A condition does not hold, so no attempt of this commit was applied or will be.
    Stale,
    /// Another transaction held one of the rows.
    Collided,
    Throttled,
    /// It may have been applied, or may be yet.
    Unanswered,
    Refused,
}

pub async fn send(client: &Client, table: &str, commit: &Commit) -> Result<()> {
    let items: Result<Vec<_>, _> = commit.writes().iter().map(|write| item(table, commit, write)).collect();
    let request = client
        .transact_write_items()
        .set_transact_items(Some(items.map_err(Error::internal)?))
        .client_request_token(format!("{:032x}", commit.token()));
    let (mut backoff, mut in_doubt) = (Backoff::default(), false);
    loop {
        let Err(error) = request.clone().send().await else { return Ok(()) };
        match setback(&error) {
            Setback::Stale => return Err(Error::contended()),
            // With an attempt in doubt, the caller's new commit and that late one could both be applied.
            Setback::Collided if !in_doubt => return Err(Error::contended()),
            Setback::Refused => return Err(failed(error)),
            passing => in_doubt |= passing == Setback::Unanswered,
        }
        backoff.pause(&causes(&error)).await?;
    }
}

fn setback(error: &SdkError<TransactWriteItemsError>) -> Setback {
    let SdkError::ServiceError(answer) = error else {
        return if matches!(error, SdkError::ConstructionFailure(_)) { Setback::Refused } else { Setback::Unanswered };
    };
    if let TransactWriteItemsError::TransactionCanceledException(cancelled) = answer.err() {
        let because = |code| cancelled.cancellation_reasons().iter().any(|reason| reason.code() == Some(code));
        return if because("ConditionalCheckFailed") {
            Setback::Stale
        } else if because("TransactionConflict") {
            Setback::Collided
        } else if because("ThrottlingError") || because("ProvisionedThroughputExceeded") {
            Setback::Throttled
        } else {
            Setback::Refused
        };
    }
    match answer.err().code() {
        Some("ThrottlingException" | "ProvisionedThroughputExceededException" | "RequestLimitExceeded") => {
            Setback::Throttled
        }
        Some("TransactionInProgressException") => Setback::Unanswered,
        _ if answer.raw().status().is_server_error() => Setback::Unanswered,
        _ => Setback::Refused,
    }
}

fn item(
    table: &str,
    commit: &Commit,
    Write { key, condition, action }: &Write,
) -> Result<TransactWriteItem, BuildError> {
    let (check, values) = match condition {
        Condition::Any => (None, None),
        Condition::Absent => (Some("attribute_not_exists(pk) OR expires <= :held"), Some(commit.now().as_second())),
        Condition::Is(version) => (Some("ver = :held"), Some(version.0)),
    };
    let (check, values) =
        (check.map(String::from), values.map(|held| Attributes::from([(":held".into(), number(held))])));
    let item = TransactWriteItem::builder();
    let item = match action {
        Action::Put { value, expires } => {
            let put = Put::builder().table_name(table).set_item(Some(row_of(key, value, commit.version(), *expires)));
            item.put(put.set_condition_expression(check).set_expression_attribute_values(values).build()?)
        }
        Action::Delete => {
            let delete = Delete::builder().table_name(table).set_key(Some(key_of(key)));
            item.delete(delete.set_condition_expression(check).set_expression_attribute_values(values).build()?)
        }
        Action::Add(by) => {
            let update =
                Update::builder().table_name(table).set_key(Some(key_of(key))).update_expression("ADD tally :by");
            let update = update.set_condition_expression(check).set_expression_attribute_values(values);
            item.update(update.expression_attribute_values(":by", number(*by)).build()?)
        }
    };
    Ok(item.build())
}
