use esteira_core::valid;
use esteira_forms::Schema;
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::FormVersionView;
use super::{Form, FormVersion, FormVersionId};

#[derive(Deserialize, Validate, ToSchema)]
pub struct NewForm {
    /// What a model's `formKey` names.
    #[garde(custom(valid::name), custom(fits_a_model))]
    pub key: String,
    #[garde(custom(valid::name))]
    pub name: String,
    #[garde(skip)]
    pub schema: Schema,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct FormChange {
    /// Without one it keeps its name.
    #[garde(inner(custom(valid::name)))]
    pub name: Option<String>,
    #[garde(skip)]
    pub schema: Schema,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct Publication {
    #[garde(skip)]
    pub version: u32,
}

/// A form, as its latest version.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FormView {
    #[serde(flatten)]
    latest: FormVersionView,
    /// The version that new tasks get. Until there is one, they get no form.
    published_version: Option<u32>,
    published_version_id: Option<FormVersionId>,
    /// The latest version's. A list leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    schema: Option<Schema>,
}

impl FormView {
    pub fn new(Form { latest, published, .. }: Form, schema: Option<Schema>) -> Self {
        let (published_version, published_version_id) = published.unzip();
        Self { latest, published_version, published_version_id, schema }
    }
}

#[derive(Serialize, ToSchema)]
pub struct ListedFormVersion {
    #[serde(flatten)]
    pub about: FormVersionView,
    pub published: bool,
}

#[derive(Serialize, ToSchema)]
pub struct FormVersionDetail {
    #[serde(flatten)]
    about: FormVersionView,
    schema: Schema,
}

impl From<FormVersion> for FormVersionDetail {
    fn from(FormVersion { about, schema, .. }: FormVersion) -> Self {
        Self { about, schema }
    }
}

/// A model's key is trimmed, and a form's is one segment of a path.
fn fits_a_model(key: &str, _: &()) -> garde::Result {
    let is_plain = key == key.trim() && !key.contains(|c: char| c == '/' || c.is_control());
    valid::ensure(is_plain && key != "." && key != "..", "não pode ter barra, nem espaço nas pontas")
}
