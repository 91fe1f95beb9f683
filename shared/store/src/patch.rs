//! A large value that changes a little is stored as its difference from the blob that it was, so that a change
//! writes about what it changed. The difference is a Zstandard frame whose dictionary is that blob.

use bytes::Bytes;
use esteira_core::{Error, Result};
use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

/// Past this, a new blob is cheaper than writing the difference at every change.
const LARGEST_PATCH: usize = 16 << 10;
/// Enough to reach from the end of the largest value to the start of the largest base.
const WINDOW_LOG: u32 = 26;

/// `None` when the difference is too large, or larger than `room`.
pub(crate) fn make(base: &[u8], value: &[u8], room: usize) -> Option<Bytes> {
    let (mut context, mut patch) = (CCtx::try_create()?, Vec::with_capacity(LARGEST_PATCH.min(room)));
    for setting in [
        CParameter::CompressionLevel(1),
        CParameter::WindowLog(WINDOW_LOG),
        CParameter::EnableLongDistanceMatching(true),
    ] {
        context.set_parameter(setting).ok()?;
    }
    context.ref_prefix(base).ok()?;
    context.compress2(&mut patch, value).ok().map(|_| patch.into())
}

pub(crate) fn apply(base: &[u8], patch: &[u8]) -> Result<Bytes> {
    let unreadable = || Error::internal("a stored patch is unreadable");
    let size = zstd_safe::get_frame_content_size(patch).ok().flatten().ok_or_else(unreadable)?;
    let (mut context, mut value) = (DCtx::create(), Vec::with_capacity(size as usize));
    context.ref_prefix(base).and_then(|_| context.decompress(&mut value, patch)).map_err(|_| unreadable())?;
    Ok(value.into())
}
