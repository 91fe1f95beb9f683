use esteira_core::{Error, Result, UserId};
use esteira_forms::Schema;
use esteira_store::{Db, Derived, Index, Record, Stored};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Of a process.
pub const FORMS: Index<FormId> = Index::uncounted("forms");
/// Of a form, by number.
pub const VERSIONS: Index<FormVersionView> = Index::uncounted("form-versions");

/// The process's key and the form's.
pub type FormId = (String, String);

esteira_core::id!(FormVersionId);

#[derive(Serialize, Deserialize)]
pub struct Form {
    pub process: String,
    pub latest: FormVersionView,
    pub published: Option<(u32, FormVersionId)>,
    /// It is kept, so that a new form with its key goes on from its last number.
    pub deleted: bool,
}

impl Record for Form {
    const KIND: &'static str = "form";
    type Id = FormId;

    fn id(&self) -> FormId {
        (self.process.clone(), self.latest.key.clone())
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list((!self.deleted).then(|| FORMS.of(&self.process)), &self.latest.key, &self.id());
    }
}

/// It is both stored and shown.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FormVersionView {
    pub key: String,
    pub name: String,
    pub version: u32,
    pub version_id: FormVersionId,
    pub created_at: Timestamp,
    pub created_by: UserId,
}

#[derive(Serialize, Deserialize)]
pub struct FormVersion {
    pub process: String,
    pub about: FormVersionView,
    pub schema: Schema,
}

impl Record for FormVersion {
    const KIND: &'static str = "form-version";
    type Id = FormVersionId;

    fn id(&self) -> FormVersionId {
        self.about.version_id
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([VERSIONS.of((&self.process, &self.about.key))], self.about.version, &self.about);
    }
}

/// One answer for each form, in order. A form that was never published, or is deleted, has none.
pub async fn published_versions(db: &Db, forms: &[FormId]) -> Result<Vec<Option<FormVersionId>>> {
    Ok(db.get_many::<Form>(forms).await?.into_iter().map(|form| Some(form?.published?.1)).collect())
}

pub async fn require_form(db: &Db, id: &FormId) -> Result<Stored<Form>> {
    db.get::<Form>(id).await?.filter(|form| !form.deleted).ok_or_else(form_not_found)
}

pub async fn require_version(db: &Db, id: FormVersionId) -> Result<FormVersion> {
    db.get(&id).await?.map(Stored::into_inner).ok_or_else(version_not_found)
}

pub async fn numbered_version(db: &Db, form: &FormId, number: u32) -> Result<FormVersionId> {
    let found = db.rows_after(VERSIONS.of(form), number.checked_sub(1), 1).await?.pop();
    found.filter(|found| found.version == number).map(|found| found.version_id).ok_or_else(version_not_found)
}

pub fn form_not_found() -> Error {
    Error::not_found("form_not_found", "Formulário não encontrado.")
}

pub fn version_not_found() -> Error {
    Error::not_found("form_version_not_found", "Versão do formulário não encontrada.")
}
