use esteira_core::{Uuid, valid};
use esteira_http::MB;
use esteira_store::Record;
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::agents::rules;
use crate::runs::RunId;

const LARGEST: u64 = 5 * MB as u64;

/// All of one run's, since there are 20 at most.
#[derive(Serialize, Deserialize)]
pub struct RunScreenshots {
    pub run: RunId,
    pub all: Vec<Screenshot>,
}

impl Record for RunScreenshots {
    const KIND: &'static str = "run-screenshots";
    type Id = RunId;

    fn id(&self) -> RunId {
        self.run
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Screenshot {
    pub file: Uuid,
    pub status: ScreenshotStatus,
    pub about: NewScreenshot,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScreenshotStatus {
    Pending,
    Uploaded,
    Failed,
}

#[derive(Clone, Serialize, Deserialize, Validate, ToSchema)]
pub struct NewScreenshot {
    /// 32 hexadecimal characters, made by the agent.
    #[garde(custom(rules::attachment_id))]
    pub id: String,
    /// `image/png`, `image/jpeg` or `image/webp`.
    #[garde(custom(picture_type))]
    pub content_type: String,
    /// Exact, and up to 5 MB.
    #[garde(range(min = 1, max = LARGEST))]
    pub size_bytes: u64,
    #[garde(length(chars, max = 500))]
    pub caption: Option<String>,
    #[garde(inner(custom(rules::time)))]
    #[schema(format = DateTime)]
    pub log_ts: Option<String>,
    #[garde(skip)]
    pub width: Option<u32>,
    #[garde(skip)]
    pub height: Option<u32>,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct Confirmation {
    /// `uploaded` or `failed`.
    #[garde(custom(|status: &ScreenshotStatus, _| valid::ensure(*status != ScreenshotStatus::Pending, "use uploaded ou failed")))]
    pub status: ScreenshotStatus,
    #[garde(range(min = 1, max = LARGEST))]
    pub size_bytes: Option<u64>,
    #[garde(skip)]
    pub width: Option<u32>,
    #[garde(skip)]
    pub height: Option<u32>,
}

fn picture_type(content_type: &str, _: &()) -> garde::Result {
    valid::ensure(
        ["image/png", "image/jpeg", "image/webp"].contains(&content_type),
        "use image/png, image/jpeg ou image/webp",
    )
}
