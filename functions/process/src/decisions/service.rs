use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use esteira_core::rights::{Member, Modeler};
use esteira_core::{Error, Result, Uuid, Valid};
use esteira_dmn::{Decision, Inputs, Row, Sheet};
use esteira_expr::Budget;
use esteira_store::{Db, Storage, Stored, retry, trail};

use super::compiled::{Compiled, Deployed, invalid, on_file};
use super::records::{Entry, File, SHELVES, Shelf, VERSIONS, Version};
use super::views::{
    DecisionChange, DecisionDeployment, DecisionDetails, DecisionView, Evaluate, Evaluation, Noted, TableLanguage,
    TableView,
};

/// A route has this where others have a key.
const RESERVED_KEY: &str = "from-template";

pub struct Decisions {
    pub(super) storage: Storage,
    compiled: Compiled,
}

/// Which of a file's decisions get a version.
#[derive(Clone, Copy)]
pub(super) enum Terms<'a> {
    All,
    /// All, provided that the tenant has none of them.
    AllNew,
    /// Those that still come from the file of this version, which was edited, and new ones. Any other has been
    /// replaced or deleted. The edited one must be among them, and still be at this version.
    Editing(&'a Version),
}

impl Decisions {
    pub(crate) fn new(storage: Storage) -> Self {
        Self { storage, compiled: Compiled::new() }
    }

    /// The version that a decision step uses now. It costs one small read once the file is compiled.
    pub async fn current(&self, db: &Db, key: &str) -> Result<Option<Deployed>> {
        match find(db, key).await? {
            Some(version) => self.compiled.get(db, &version).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn evaluate(&self, member: &Member, key: &str, request: Valid<Evaluate>) -> Result<Evaluation> {
        let db = self.storage.tenant(member);
        let Deployed { decision, version } = self.current(&db, key).await?.ok_or_else(|| not_found(key))?;
        let inputs = Inputs { variables: request.into_inner().inputs, now: db.now(), zone: member.zone().clone() };
        Ok(Evaluation::new(version, decision.evaluate(&inputs, &mut Budget::default()).map_err(invalid)?))
    }

    /// Add a version of every decision in the file, or of none.
    pub async fn deploy(&self, modeler: &Modeler, file: Bytes) -> Result<DecisionDeployment> {
        self.deploy_on(Terms::All, modeler, file).await
    }

    pub async fn change(
        &self,
        modeler: &Modeler,
        key: &str,
        change: Valid<DecisionChange>,
    ) -> Result<DecisionDeployment> {
        let (db, change) = (self.storage.tenant(modeler), change.into_inner());
        let current = require(&db, key).await?;
        if change.version.is_some_and(|seen| seen != current.number) {
            return Err(changed_meanwhile());
        }
        match (change.xml, change.rules) {
            (Some(xml), None) => {
                self.deploy_on(Terms::Editing(&current), modeler, esteira_dmn::utf8_file(&xml).into()).await
            }
            (None, Some(rules)) => {
                let (key, rules) = (key.to_owned(), Vec::from_iter(rules.into_iter().map(Row::from)));
                let edit = move |file: &[u8]| esteira_dmn::with_rules(file, &key, &rules);
                let file = on_file(File::bytes(&db, current.file).await?, edit).await?;
                let file = Bytes::from(file);
                let before = self.compiled.get(&db, &current).await?.decision.language();
                check_language(file.clone(), &current.key, change.language.or(before.map(Into::into))).await?;
                self.deploy_on(Terms::Editing(&current), modeler, file).await
            }
            _ => Err(Error::invalid_field("rules", "envie rules ou xml, e só um dos dois")),
        }
    }

    pub(super) async fn deploy_on(
        &self,
        terms: Terms<'_>,
        modeler: &Modeler,
        file: Bytes,
    ) -> Result<DecisionDeployment> {
        let definitions = on_file(file.clone(), esteira_dmn::read).await?;
        if definitions.decisions.iter().any(|decision| decision.key() == RESERVED_KEY) {
            return Err(Error::invalid("invalid_decision", format!("O id '{RESERVED_KEY}' é reservado. Use outro.")));
        }
        let db = self.storage.tenant(modeler);
        let versions = retry(|| async {
            let (id, mut shelves) = (db.clock().new_id(), shelves_of(&db, &definitions.decisions).await?);
            terms.check(&definitions.decisions, &shelves)?;
            let mut versions = Vec::new();
            for decision in &definitions.decisions {
                let shelf =
                    shelves.entry(Shelf::of(decision.key())).or_insert_with_key(|number| empty_shelf(&db, *number));
                if terms.includes(shelf.entries.get(decision.key())) {
                    versions.push(add_version(shelf, decision, id, modeler, &db));
                }
            }
            trail::note(&Noted::of(&versions));
            let mut tx = db.tx();
            shelves.values().for_each(|shelf| tx.save(shelf));
            let file = tx.insert(File::new(id, &file, versions));
            tx.commit().await.map(|()| file.versions)
        })
        .await?;
        Ok(DecisionDeployment::new(versions, definitions.warnings))
    }

    /// By key.
    pub async fn list(&self, modeler: &Modeler) -> Result<Vec<DecisionView>> {
        let shelves = self.storage.tenant(modeler).existing::<Shelf>(&Vec::from_iter(0..SHELVES)).await?;
        let entries: BTreeMap<_, _> = shelves.into_iter().flat_map(|shelf| shelf.entries).collect();
        Ok(entries.into_values().filter(|entry| !entry.is_deleted).map(|entry| entry.latest.into()).collect())
    }

    pub async fn get(&self, modeler: &Modeler, key: &str) -> Result<DecisionDetails> {
        let db = self.storage.tenant(modeler);
        let (version, key) = (require(&db, key).await?, key.to_owned());
        let sheet = on_file(File::bytes(&db, version.file).await?, move |file| Sheet::of(file, &key)).await?;
        let language = self.compiled.get(&db, &version).await?.decision.language();
        let table = sheet.zip(language).map(|(sheet, language)| TableView::new(sheet, language));
        Ok(DecisionDetails { decision: version.into(), table })
    }

    /// Its versions stay, since histories name them.
    pub async fn delete(&self, modeler: &Modeler, key: &str) -> Result<()> {
        let db = self.storage.tenant(modeler);
        retry(|| async {
            let mut shelf = db.get::<Shelf>(&Shelf::of(key)).await?.ok_or_else(|| not_found(key))?;
            let entry = shelf.entries.get_mut(key).filter(|entry| !entry.is_deleted);
            let entry = entry.ok_or_else(|| not_found(key))?;
            entry.is_deleted = true;
            trail::note(&Noted::of(std::slice::from_ref(&entry.latest)));
            db.save(&shelf).await
        })
        .await
    }

    /// Newest first.
    pub async fn versions(&self, modeler: &Modeler, key: &str) -> Result<Vec<DecisionView>> {
        Ok(versions(&self.storage.tenant(modeler), key).await?.into_iter().rev().map(Into::into).collect())
    }

    /// The file of a version, or of the current one.
    pub async fn file(&self, modeler: &Modeler, key: &str, number: Option<u32>) -> Result<Bytes> {
        let db = self.storage.tenant(modeler);
        let version = match number {
            None => Some(require(&db, key).await?),
            Some(number) => versions(&db, key).await?.into_iter().find(|version| version.number == number),
        };
        File::bytes(&db, version.ok_or_else(|| Error::not_found("version_not_found", "Versão não encontrada."))?.file)
            .await
    }
}

type Shelves = BTreeMap<u32, Stored<Shelf>>;

impl Terms<'_> {
    fn check(self, decisions: &[Decision], shelves: &Shelves) -> Result<()> {
        let current = |key: &str| shelves.get(&Shelf::of(key))?.current(key);
        match self {
            Self::All => Ok(()),
            Self::AllNew => decisions.iter().find_map(|decision| current(decision.key())).map_or(Ok(()), |taken| {
                Err(Error::conflict("decision_exists", format!("A decisão '{}' já existe neste tenant.", taken.key)))
            }),
            Self::Editing(old) if decisions.iter().all(|decision| decision.key() != old.key) => {
                Err(Error::invalid("decision_not_in_file", format!("O XML não tem a decisão '{}'.", old.key)))
            }
            Self::Editing(old) => {
                current(&old.key).filter(|now| now.number == old.number).map(drop).ok_or_else(changed_meanwhile)
            }
        }
    }

    fn includes(self, entry: Option<&Entry>) -> bool {
        match self {
            Self::Editing(edited) => entry.is_none_or(|entry| !entry.is_deleted && entry.latest.file == edited.file),
            _ => true,
        }
    }
}

/// A table's language is told from its cells, so one edited cell could change what all the others mean.
async fn check_language(file: Bytes, key: &str, meant: Option<TableLanguage>) -> Result<()> {
    let decisions = on_file(file, esteira_dmn::compile).await?;
    let found = decisions.iter().find(|decision| decision.key() == key).and_then(Decision::language);
    let name = match found.map(TableLanguage::from) {
        found if found == meant => return Ok(()),
        Some(TableLanguage::Juel) => "JUEL",
        _ => "FEEL",
    };
    let message = format!(
        "Com estas regras, a tabela inteira seria lida em {name}. Corrija as células, ou confirme com \"language\": \"{name}\"."
    );
    Err(Error::invalid("language_changed", message))
}

async fn shelves_of(db: &Db, decisions: &[Decision]) -> Result<Shelves> {
    let numbers = BTreeSet::from_iter(decisions.iter().map(|decision| Shelf::of(decision.key())));
    let shelves = db.get_many::<Shelf>(&Vec::from_iter(numbers)).await?;
    Ok(shelves.into_iter().flatten().map(|shelf| (shelf.number, shelf)).collect())
}

fn empty_shelf(db: &Db, number: u32) -> Stored<Shelf> {
    db.draft(Shelf { number, entries: BTreeMap::new() })
}

fn add_version(shelf: &mut Shelf, decision: &Decision, file: Uuid, modeler: &Modeler, db: &Db) -> Version {
    let version = Version {
        key: decision.key().to_owned(),
        number: shelf.entries.get(decision.key()).map_or(1, |entry| entry.latest.number + 1),
        name: decision.name().map(str::to_owned),
        kind: decision.kind().into(),
        file,
        deployed: db.now(),
        deployed_by: modeler.user,
    };
    shelf.entries.insert(version.key.clone(), Entry { latest: version.clone(), is_deleted: false });
    version
}

async fn find(db: &Db, key: &str) -> Result<Option<Version>> {
    Ok(db.get::<Shelf>(&Shelf::of(key)).await?.and_then(|shelf| shelf.current(key).cloned()))
}

async fn require(db: &Db, key: &str) -> Result<Version> {
    find(db, key).await?.ok_or_else(|| not_found(key))
}

/// Oldest first, and also of a decision that was deleted.
async fn versions(db: &Db, key: &str) -> Result<Vec<Version>> {
    db.get::<Shelf>(&Shelf::of(key))
        .await?
        .filter(|shelf| shelf.entries.contains_key(key))
        .ok_or_else(|| not_found(key))?;
    db.all_rows(VERSIONS.of(key)).await
}

fn not_found(key: &str) -> Error {
    Error::not_found(
        "decision_not_found",
        format!("A decisão '{}' não existe neste tenant.", esteira_expr::excerpt(key)),
    )
}

fn changed_meanwhile() -> Error {
    Error::conflict(
        "decision_changed",
        "A decisão foi alterada por outra pessoa. Abra a versão atual e refaça a alteração.",
    )
}
