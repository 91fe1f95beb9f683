//! The `Store` port on one DynamoDB table, whose keys are the strings `pk` and `sk` and whose TTL attribute is `expires`.

mod attributes;
mod commit;

use std::collections::{BTreeSet, HashMap};

use async_trait::async_trait;
use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_sdk_dynamodb::types::{AttributeValue, KeysAndAttributes, ReturnValue};
use aws_sdk_dynamodb::{Client, config};
use esteira_core::{Error, Result};
use esteira_store::Backoff;
use esteira_store::ports::{Commit, Item, Key, Query, Rows, Store};
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use self::attributes::{Attributes, item_in, key_in, key_of, number};
use crate::Account;
use crate::calls::{self, CALL_TIMEOUT};

const KEYS_A_BATCH: usize = 100;
const BATCHES_AT_ONCE: usize = 8;
const COUNTER_STRIPES: usize = 16;

pub struct DynamoStore {
    client: Client,
    /// Never retries: a commit must know whether an earlier attempt may have been applied.
    committer: Client,
    table: String,
}

impl DynamoStore {
    /// `config` brings the endpoint, the credentials and the HTTP client. Retries and timeouts are set here.
    pub fn new(config: config::Builder, table: String) -> Self {
        let config = config.timeout_config(calls::timeouts());
        let client = |retries| Client::from_conf(config.clone().retry_config(retries).build());
        Self { client: client(calls::retries()), committer: client(RetryConfig::disabled()), table }
    }

    pub fn of(account: &Account, table: String) -> Self {
        Self::new((&account.0).into(), table)
    }

    /// Up to 100 distinct keys. DynamoDB may answer only some of them, when it is busy or the answer is large.
    async fn batch_get(&self, keys: Vec<Attributes>) -> Result<Vec<(Key, Item)>> {
        let (mut left, mut found, mut backoff) = (keys, Vec::new(), Backoff::default());
        loop {
            let wanted = KeysAndAttributes::builder().set_keys(Some(left)).consistent_read(true).build();
            let request = self.client.batch_get_item().request_items(&self.table, wanted.map_err(Error::internal)?);
            let answer = request.send().await.map_err(failed)?;
            for row in answer.responses.into_iter().flat_map(HashMap::into_values).flatten() {
                found.push((key_in(&row)?, item_in(row)?));
            }
            left =
                answer.unprocessed_keys.into_iter().flat_map(HashMap::into_values).flat_map(|left| left.keys).collect();
            if left.is_empty() {
                return Ok(found);
            }
            backoff.pause("DynamoDB keeps leaving keys unprocessed").await?;
        }
    }
}

#[async_trait]
impl Store for DynamoStore {
    async fn get(&self, key: &Key) -> Result<Option<Item>> {
        let request = self.client.get_item().table_name(&self.table).set_key(Some(key_of(key))).consistent_read(true);
        request.send().await.map_err(failed)?.item.map(item_in).transpose()
    }

    async fn get_many(&self, keys: &[Key]) -> Result<Vec<Option<Item>>> {
        let distinct: Vec<_> = keys.iter().collect::<BTreeSet<_>>().into_iter().map(key_of).collect();
        let batches: Vec<_> = distinct.chunks(KEYS_A_BATCH).map(|batch| self.batch_get(batch.to_vec())).collect();
        let found = stream::iter(batches).buffer_unordered(BATCHES_AT_ONCE).try_concat().await?;
        let found: HashMap<_, _> = found.into_iter().collect();
        Ok(keys.iter().map(|key| found.get(key).cloned()).collect())
    }

    async fn query(&self, query: &Query) -> Result<Rows<String>> {
        let text = |text: &String| AttributeValue::S(text.clone());
        let start = |sort: &String| key_of(&Key { partition: query.partition.clone(), sort: sort.clone() });
        let mut request = self
            .client
            .query()
            .table_name(&self.table)
            .consistent_read(true)
            .key_condition_expression("pk = :partition")
            .expression_attribute_values(":partition", text(&query.partition))
            .set_exclusive_start_key(query.after.as_ref().map(start))
            .scan_index_forward(!query.descending)
            .limit(query.limit.try_into().unwrap_or(i32::MAX));
        if let Some(range) = &query.range {
            request = request
                .key_condition_expression("pk = :partition AND sk BETWEEN :first AND :last")
                .expression_attribute_values(":first", text(range.start()))
                .expression_attribute_values(":last", text(range.end()));
        }
        let answer = request.send().await.map_err(failed)?;
        page(answer.items, answer.last_evaluated_key, |key| key.sort)
    }

    async fn commit(&self, commit: Commit) -> Result<()> {
        let sent = tokio::time::timeout(CALL_TIMEOUT, commit::send(&self.committer, &self.table, &commit)).await;
        sent.map_err(|_| Error::unavailable("DynamoDB did not settle a commit in time"))?
    }

    async fn increment(&self, key: &Key, by: i64, expires: Timestamp) -> Result<i64> {
        let request = self
            .client
            .update_item()
            .table_name(&self.table)
            .set_key(Some(key_of(key)))
            .update_expression("ADD tally :by SET expires = :expires")
            .expression_attribute_values(":by", number(by))
            .expression_attribute_values(":expires", number(expires.as_second()))
            .return_values(ReturnValue::UpdatedNew);
        Ok(item_in(request.send().await.map_err(failed)?.attributes.unwrap_or_default())?.count)
    }

    async fn scan(&self, after: Option<&Key>) -> Result<Rows<Key>> {
        let request = self.client.scan().table_name(&self.table).consistent_read(true);
        let answer = request.set_exclusive_start_key(after.map(key_of)).send().await.map_err(failed)?;
        page(answer.items, answer.last_evaluated_key, |key| key)
    }

    fn counter_stripes(&self) -> usize {
        COUNTER_STRIPES
    }
}

fn page<K>(items: Option<Vec<Attributes>>, last: Option<Attributes>, name: fn(Key) -> K) -> Result<Rows<K>> {
    let rows = items.into_iter().flatten().map(|row| Ok((name(key_in(&row)?), item_in(row)?)));
    Ok(Rows { rows: rows.collect::<Result<_>>()?, more: last.is_some_and(|key| !key.is_empty()) })
}

fn failed(error: impl std::error::Error) -> Error {
    calls::failed("DynamoDB", error)
}
