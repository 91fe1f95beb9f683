//! How values are written into storage keys, so that users' text can never reach another key.

use std::fmt::Write;

use jiff::Timestamp;
use uuid::Uuid;

use crate::secret;

/// Longer text is cut here and ends in its digest, which keeps every key within the store's limits.
const LONGEST_TEXT: usize = 128;

/// One or more segments of a key. Each starts with `/`; numbers, times and ids sort in their own order.
pub trait KeyPart {
    fn push_to(&self, key: &mut String);

    fn to_key(&self) -> String {
        let mut key = String::with_capacity(48);
        self.push_to(&mut key);
        key
    }
}

impl KeyPart for str {
    fn push_to(&self, key: &mut String) {
        key.push('/');
        let end = key.len() + LONGEST_TEXT;
        for character in self.chars() {
            if key.len() >= end {
                key.push_str("%~");
                key.push_str(&secret::digest(self));
                return;
            }
            match character {
                '/' | '%' | '\0'..='\x1f' => drop(write!(key, "%{:02x}", u32::from(character))),
                _ => key.push(character),
            }
        }
    }
}

impl KeyPart for String {
    fn push_to(&self, key: &mut String) {
        self.as_str().push_to(key);
    }
}

impl KeyPart for Uuid {
    fn push_to(&self, key: &mut String) {
        key.push('/');
        key.push_str(self.simple().encode_lower(&mut Uuid::encode_buffer()));
    }
}

impl KeyPart for u32 {
    fn push_to(&self, key: &mut String) {
        let _ = write!(key, "/{self:08x}");
    }
}

impl KeyPart for Timestamp {
    fn push_to(&self, key: &mut String) {
        let _ = write!(key, "/{:012x}", self.as_millisecond().max(0));
    }
}

impl KeyPart for () {
    fn push_to(&self, _: &mut String) {}
}

impl<T: KeyPart + ?Sized> KeyPart for &T {
    fn push_to(&self, key: &mut String) {
        (**self).push_to(key);
    }
}

impl<A: KeyPart, B: KeyPart> KeyPart for (A, B) {
    fn push_to(&self, key: &mut String) {
        self.0.push_to(key);
        self.1.push_to(key);
    }
}

impl<A: KeyPart, B: KeyPart, C: KeyPart> KeyPart for (A, B, C) {
    fn push_to(&self, key: &mut String) {
        (&self.0, (&self.1, &self.2)).push_to(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_pose_as_two_segments() {
        assert_ne!("a/b".to_key(), ("a", "b").to_key());
        assert_ne!("a/b".to_key(), "a%2fb".to_key());
    }

    #[test]
    fn long_texts_stay_short_and_distinct() {
        let long = "ç".repeat(5_000);
        assert!(long.to_key().len() < 210);
        assert_ne!(format!("{long}a").to_key(), format!("{long}b").to_key());
    }
}
