//! How an event reads to the people who look after bots.

use crate::{Event, Notice, NoticeKind};

pub fn alert_for(event: &Event) -> Notice {
    let (title, text, resource) = match event {
        Event::RunFailed { bot, run_id, message, .. } => {
            (format!("Uma execução do bot {bot} falhou"), message.as_ref(), format!("bot-runs/{run_id}"))
        }
        Event::BotOffline { bot, instance_id, .. } => (
            format!("Uma instância do bot {bot} parou de responder"),
            Some(instance_id),
            format!("bots/{bot}/instances"),
        ),
        Event::ScheduleMissed { bot, .. } => {
            (format!("O bot {bot} perdeu um horário agendado"), None, format!("bots/{bot}/schedules"))
        }
        Event::CheckInMissed { bot, monitor, .. } => {
            (format!("O bot {bot} não fez um check-in esperado"), Some(monitor), "monitors".into())
        }
        Event::CheckInFailed { bot, monitor } => {
            (format!("Um check-in do bot {bot} falhou"), Some(monitor), "monitors".into())
        }
        Event::IssueOpened { bot, issue_id, title } => {
            (format!("Novo erro no bot {bot}"), Some(title), format!("issues/{issue_id}"))
        }
        Event::IssueRegressed { bot, issue_id, title } => {
            (format!("Um erro resolvido voltou no bot {bot}"), Some(title), format!("issues/{issue_id}"))
        }
    };
    let (text, resource) = (text.cloned().unwrap_or_default(), Some(format!("/api/a/{resource}")));
    Notice { kind: NoticeKind::BotAlert, title, text, resource }
}
