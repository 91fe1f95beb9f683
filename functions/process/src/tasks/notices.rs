//! Who is told what about tasks. Each notice is committed with its cause.

use std::collections::BTreeMap;

use esteira_core::{Caller, Role};
use esteira_engine::TokenId;
use esteira_events::{Notice, NoticeKind, Recipient, notify};
use esteira_store::Tx;
use jiff::tz::TimeZone;

use super::OpenTask;
use super::audience::Audience;
use crate::instances::Instance;

/// Tell those who have to do these tasks. Whoever gets several at once gets one notice for them all.
pub fn announce(tx: &mut Tx<'_>, instance: &Instance, tasks: &[TokenId]) {
    let mut shares = BTreeMap::new();
    for (token, task) in tasks.iter().filter_map(|token| Some((*token, instance.state.task(*token)?))) {
        for audience in Audience::awaited_by(task) {
            shares.entry(audience).or_insert((token, 0_usize)).1 += 1;
        }
    }
    // One notice for all who share a task, so that someone who is named in two ways is told once.
    let mut audiences = BTreeMap::<_, Vec<_>>::new();
    shares.into_iter().for_each(|(audience, share)| audiences.entry(share).or_default().push(audience));
    for ((first, count), to) in audiences {
        let (kind, how) = match to.first() {
            Some(Audience::Assignee(_)) => (NoticeKind::TaskAssigned, "atribuída"),
            _ => (NoticeKind::TaskOffered, "oferecida"),
        };
        let mut notice = about(instance, first, kind, &format!("Tarefa {how} a você"));
        if count > 1 {
            notice.title = format!("{count} tarefas {how}s a você");
            notice.resource = Some(format!("/api/a/tasks?processInstanceId={}", instance.id));
        }
        notify(tx, to.iter().flat_map(recipients), notice);
    }
}

/// Tell others of what `by` did to a task.
pub fn tell(tx: &mut Tx<'_>, by: &Caller, to: impl IntoIterator<Item = Audience>, notice: Notice) {
    let oneself = |audience: &Audience| match audience {
        Audience::Assignee(name) | Audience::Candidate(name) => *name == by.email || *name == by.user.to_string(),
        Audience::Owner(user) => *user == by.user,
        Audience::Managers | Audience::Group(_) => false,
    };
    notify(tx, to.into_iter().filter(|audience| !oneself(audience)).flat_map(|it| recipients(&it)), notice);
}

/// It stands for all the tasks that one request moves.
pub fn handover(by: &Caller) -> Notice {
    Notice {
        kind: NoticeKind::TaskAssigned,
        title: format!("{} passou a você as tarefas de outra pessoa", by.email),
        text: "Elas estão na sua caixa de tarefas.".to_owned(),
        resource: Some("/api/a/tasks?mine=true".to_owned()),
    }
}

impl OpenTask {
    pub(super) fn notice(&self, kind: NoticeKind, headline: &str) -> Notice {
        about(&self.instance, self.id.1, kind, headline)
    }
}

fn about(instance: &Instance, token: TokenId, kind: NoticeKind, headline: &str) -> Notice {
    let (task, within) = (instance.state.task(token), instance.state.instance_of(token));
    let name = task.map_or("", |task| task.name.as_deref().unwrap_or(&task.activity_id));
    let mut text = format!("Processo: {}", instance.definition_key_of(within));
    text.extend(instance.business_key_of(within).map(|key| format!("\nReferência: {key}")));
    if let Some(due) = task.and_then(|task| task.due) {
        let due = TimeZone::get(&instance.zone).unwrap_or(TimeZone::UTC).to_datetime(due);
        text += &format!("\nPrazo: {}", due.strftime("%d/%m/%Y %H:%M"));
    }
    let resource = Some(format!("/api/a/tasks/{}", token.wait_id(instance.id)));
    Notice { kind, title: format!("{headline}: {name}"), text, resource }
}

fn recipients(audience: &Audience) -> Vec<Recipient> {
    match audience {
        Audience::Managers => [Role::Admin, Role::Manager].map(Recipient::Role).into(),
        Audience::Assignee(name) | Audience::Candidate(name) => vec![Recipient::named(name)],
        Audience::Group(name) => vec![Recipient::ProcessRole(name.clone())],
        Audience::Owner(user) => vec![Recipient::User(*user)],
    }
}
