use bytes::Bytes;
use esteira_store::ports::Blobs;

use crate::support::memory::MemoryBlobs;
use crate::support::{Backend, MINUTE, World};

/// How a client uses a signed URL. Each call answers the status, and a GET also the type and the body.
pub trait Web {
    async fn put(&self, url: &str, content_type: &str, body: &'static [u8]) -> u16;
    async fn get(&self, url: &str) -> (u16, String, Bytes);
}

pub async fn objects_are_kept_replaced_and_deleted(blobs: &dyn Blobs) {
    let (key, large) = ("records/_/one", Bytes::from(vec![7; 3 << 20]));
    assert_eq!(blobs.get(key).await.unwrap(), None);
    for bytes in [large, Bytes::from_static(b"\0\xff"), Bytes::new()] {
        blobs.put(key, bytes.clone()).await.unwrap();
        assert_eq!(blobs.get(key).await.unwrap(), Some(bytes));
    }
    for _ in 0..2 {
        blobs.delete(key).await.unwrap();
        assert_eq!(blobs.get(key).await.unwrap(), None);
    }
}

pub async fn a_signed_url_allows_only_what_was_signed(blobs: &dyn Blobs, web: &impl Web) {
    let key = "uploads/_/signed";
    let put = blobs.signed_put(key, "image/png", 4, MINUTE).await.unwrap();
    let get = blobs.signed_get(key, "image/png", MINUTE).await.unwrap();
    assert_eq!(web.put(&put, "image/png", b"12345").await, 403);
    assert_eq!(web.put(&put, "text/html", b"1234").await, 403);
    assert_eq!(web.put(&put.replace("_/signed", "_/other"), "image/png", b"1234").await, 403);
    assert_eq!(web.put(&get, "image/png", b"1234").await, 403);
    assert_eq!(blobs.get(key).await.unwrap(), None);
    assert_eq!(web.put(&put, "image/png", b"1234").await, 200);
    assert_eq!(blobs.get(key).await.unwrap().unwrap(), "1234");
    assert_eq!(web.get(&get).await, (200, "image/png".into(), "1234".into()));
}

impl Web for World {
    async fn put(&self, url: &str, content_type: &str, body: &'static [u8]) -> u16 {
        self.anyone.with_header("content-type", content_type).send("PUT", url, body).await.status
    }

    async fn get(&self, url: &str) -> (u16, String, Bytes) {
        let answer = self.anyone.get(url).await;
        (answer.status, answer.headers["content-type"].to_str().unwrap().into(), answer.bytes)
    }
}

#[tokio::test]
async fn memory_keeps_objects() {
    objects_are_kept_replaced_and_deleted(&MemoryBlobs::default()).await;
}

#[tokio::test]
async fn a_folder_keeps_objects_and_serves_signed_urls() {
    let world = World::new(Backend::Sqlite).await;
    objects_are_kept_replaced_and_deleted(&*world.adapters.blobs).await;
    a_signed_url_allows_only_what_was_signed(&*world.adapters.blobs, &world).await;
}

#[tokio::test]
async fn a_folders_url_expires_and_a_put_url_does_not_read() {
    let world = World::new(Backend::Sqlite).await;
    let blobs = &world.adapters.blobs;
    blobs.put("uploads/_/a", "1234".into()).await.unwrap();
    let url = blobs.signed_get("uploads/_/a", "text/html", MINUTE).await.unwrap();
    assert_eq!(world.anyone.get(&url).await.headers["content-disposition"], "attachment");
    world.anyone.get(&blobs.signed_put("uploads/_/a", "text/html", 4, MINUTE).await.unwrap()).await.is(403);
    world.anyone.get(&blobs.signed_get("uploads/_/b", "text/html", MINUTE).await.unwrap()).await.is(404);
    world.clock.advance(MINUTE);
    world.anyone.get(&url).await.fails(403, "signature_mismatch");
}
