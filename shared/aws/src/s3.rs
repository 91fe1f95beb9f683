//! The `Blobs` port on one S3 bucket.

use std::time::Duration;

use async_trait::async_trait;
use aws_sdk_s3::operation::get_object::GetObjectError;
use aws_sdk_s3::presigning::PresigningConfig;
use aws_sdk_s3::{Client, config};
use bytes::Bytes;
use esteira_core::{Error, Result};
use esteira_store::ports::Blobs;

use crate::{Account, calls};

pub struct S3Blobs {
    client: Client,
    bucket: String,
}

impl S3Blobs {
    pub fn new(account: &Account, bucket: String) -> Self {
        // An emulator has no host name for each bucket.
        let config = config::Builder::from(&account.0).force_path_style(account.0.endpoint_url().is_some());
        Self { client: Client::from_conf(config.build()), bucket }
    }
}

#[async_trait]
impl Blobs for S3Blobs {
    async fn put(&self, key: &str, bytes: Bytes) -> Result<()> {
        self.client.put_object().bucket(&self.bucket).key(key).body(bytes.into()).send().await.map(drop).map_err(failed)
    }

    /// S3 tells a missing object from a forbidden one only to a role with `s3:ListBucket`. A 403 stays an error:
    /// read as "missing", it would have a consumer drop the message that the object holds.
    async fn get(&self, key: &str) -> Result<Option<Bytes>> {
        match self.client.get_object().bucket(&self.bucket).key(key).send().await {
            Ok(object) => Ok(Some(object.body.collect().await.map_err(failed)?.into_bytes())),
            Err(error) if error.as_service_error().is_some_and(GetObjectError::is_no_such_key) => Ok(None),
            Err(error) => Err(failed(error)),
        }
    }

    async fn delete(&self, key: &str) -> Result<()> {
        self.client.delete_object().bucket(&self.bucket).key(key).send().await.map(drop).map_err(failed)
    }

    async fn signed_put(&self, key: &str, content_type: &str, length: u64, life: Duration) -> Result<String> {
        let request = self.client.put_object().bucket(&self.bucket).key(key);
        let request = request.content_type(content_type).content_length(length.try_into().map_err(Error::internal)?);
        Ok(request.presigned(lasting(life)?).await.map_err(failed)?.uri().to_owned())
    }

    async fn signed_get(&self, key: &str, content_type: &str, life: Duration) -> Result<String> {
        let request = self.client.get_object().bucket(&self.bucket).key(key);
        let request = request.response_content_type(content_type).response_content_disposition("attachment");
        Ok(request.presigned(lasting(life)?).await.map_err(failed)?.uri().to_owned())
    }
}

fn lasting(life: Duration) -> Result<PresigningConfig> {
    PresigningConfig::expires_in(life).map_err(Error::internal)
}

fn failed(error: impl std::error::Error) -> Error {
    calls::failed("S3", error)
}
