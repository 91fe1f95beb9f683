//! What a caller sends with a start or to a task, held against its form.

use esteira_core::Result;
use esteira_engine::Variables;
use esteira_forms::Rigour;
use esteira_store::Db;

use super::{FormVersionId, require_version};
use crate::attachments::NamedFile;

pub struct Submission<'a> {
    pub form: FormVersionId,
    pub rigour: Rigour,
    pub sent: &'a Variables,
    /// What the task already sees, innermost first.
    pub saved: Vec<&'a Variables>,
}

impl Submission<'_> {
    /// The answer is the attachments that its file fields name.
    pub async fn check(self, db: &Db) -> Result<Vec<NamedFile>> {
        let layers: Vec<_> = [self.sent].into_iter().chain(self.saved).collect();
        let schema = require_version(db, self.form).await?.schema;
        let files = schema.check(&layers, self.rigour)?;
        let known = if files.is_empty() { Vec::new() } else { schema.check(&layers[1..], Rigour::Draft)? };
        let known: std::collections::HashSet<_> = known.iter().map(|file| file.id).collect();
        // A file field may hold an id of another system, unless the process is strict.
        let must_exist = self.rigour == Rigour::Strict;
        Ok(files
            .into_iter()
            .map(|file| NamedFile {
                id: file.id.into(),
                field: file.field,
                must_exist,
                is_new: !known.contains(&file.id),
            })
            .collect())
    }
}
