use esteira_core::rights::{Member, Modeler};
use esteira_core::{Error, Result, Valid};
use esteira_forms::Schema;
use esteira_store::{Db, Order, Storage, Stored, retry};

use super::records::{FORMS, FormId, FormVersionView, VERSIONS};
use super::records::{form_not_found, numbered_version, require_form, version_not_found};
use super::views::{FormChange, FormView, ListedFormVersion, NewForm, Publication};
use super::{Form, FormVersion, FormVersionDetail, FormVersionId, require_version};
use crate::definitions::require_definition;

pub struct Forms {
    storage: Storage,
}

impl Forms {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn create(&self, modeler: &Modeler, process: String, new: Valid<NewForm>) -> Result<FormView> {
        let db = self.storage.tenant(modeler);
        require_definition(&db, &process).await?;
        let (id, schema) = ((process, new.key.clone()), new.schema.accepted()?);
        retry(|| async {
            let earlier = db.get::<Form>(&id).await?;
            if earlier.as_ref().is_some_and(|form| !form.deleted) {
                let message = format!("O processo já tem um formulário com a chave '{}'.", new.key);
                return Err(Error::conflict("form_key_taken", message));
            }
            add_version(&db, modeler, &id, earlier, &new.name, &schema).await
        })
        .await
    }

    /// Add a version, and leave the published one as it is.
    pub async fn save(&self, modeler: &Modeler, id: &FormId, change: Valid<FormChange>) -> Result<FormView> {
        let (db, schema) = (self.storage.tenant(modeler), change.schema.accepted()?);
        retry(|| async {
            let form = require_form(&db, id).await?;
            let name = change.name.as_ref().unwrap_or(&form.latest.name).clone();
            add_version(&db, modeler, id, Some(form), &name, &schema).await
        })
        .await
    }

    pub async fn publish(&self, modeler: &Modeler, id: &FormId, chosen: Valid<Publication>) -> Result<FormView> {
        let db = self.storage.tenant(modeler);
        retry(|| async {
            let mut form = require_form(&db, id).await?;
            form.published = Some((chosen.version, numbered_version(&db, id, chosen.version).await?));
            db.save(&form).await.map(|()| FormView::new(form.into_inner(), None))
        })
        .await
    }

    /// Its versions stay, for the tasks that have pinned them.
    pub async fn delete(&self, modeler: &Modeler, id: &FormId) -> Result<()> {
        let db = self.storage.tenant(modeler);
        retry(|| async {
            let mut form = require_form(&db, id).await?;
            (form.deleted, form.published) = (true, None);
            db.save(&form).await
        })
        .await
    }

    pub async fn list(&self, member: &Member, process: &String) -> Result<Vec<FormView>> {
        let db = self.storage.tenant(member);
        require_definition(&db, process).await?;
        let forms = db.existing(&db.all_rows(FORMS.of(process)).await?).await?;
        Ok(forms.into_iter().map(|form| FormView::new(form, None)).collect())
    }

    pub async fn get(&self, member: &Member, id: &FormId) -> Result<FormView> {
        let db = self.storage.tenant(member);
        let form = require_form(&db, id).await?.into_inner();
        let latest = require_version(&db, form.latest.version_id).await?;
        Ok(FormView::new(form, Some(latest.schema)))
    }

    /// Newest first, and also of a deleted form.
    pub async fn versions(&self, member: &Member, id: &FormId) -> Result<Vec<ListedFormVersion>> {
        let db = self.storage.tenant(member);
        let published = db.get::<Form>(id).await?.ok_or_else(form_not_found)?.published.map(|(number, _)| number);
        let listed = |about: FormVersionView| ListedFormVersion { published: published == Some(about.version), about };
        Ok(db.rows(&[VERSIONS.of(id)], Order::Descending, 0, usize::MAX).await?.into_iter().map(listed).collect())
    }

    pub async fn version_numbered(&self, member: &Member, form: &FormId, number: u32) -> Result<FormVersionDetail> {
        self.version(member, form, numbered_version(&self.storage.tenant(member), form, number).await?).await
    }

    pub async fn version(&self, member: &Member, form: &FormId, id: FormVersionId) -> Result<FormVersionDetail> {
        let version = require_version(&self.storage.tenant(member), id).await?;
        (version.process == form.0 && version.about.key == form.1).then(|| version.into()).ok_or_else(version_not_found)
    }
}

async fn add_version(
    db: &Db,
    by: &Modeler,
    (process, key): &FormId,
    earlier: Option<Stored<Form>>,
    name: &str,
    schema: &Schema,
) -> Result<FormView> {
    let about = FormVersionView {
        key: key.clone(),
        name: name.to_owned(),
        version: earlier.as_ref().map_or(0, |form| form.latest.version) + 1,
        version_id: db.clock().new_id(),
        created_at: db.now(),
        created_by: by.user,
    };
    let first = || db.draft(Form { process: process.clone(), latest: about.clone(), published: None, deleted: false });
    let (mut form, mut tx) = (earlier.unwrap_or_else(first), db.tx());
    (form.latest, form.deleted) = (about.clone(), false);
    tx.save(&form);
    let version = tx.insert(FormVersion { process: process.clone(), about, schema: schema.clone() });
    tx.commit().await.map(|()| FormView::new(form.into_inner(), Some(version.schema)))
}
