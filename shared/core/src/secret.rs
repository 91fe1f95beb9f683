//! Making secrets, and the digest under which one is stored.

use sha2::{Digest, Sha256};

/// 256 unpredictable bits as 64 hexadecimal characters.
pub fn generate() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

/// SHA-256 in hexadecimal. Enough to store a generated secret, but not a password.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
