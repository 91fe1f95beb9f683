//! Which instances listen for which message or signal.

use esteira_engine::{Channel, WaitKind};
use esteira_store::{Derived, Index, List};

use crate::instances::{Instance, InstanceId, InstanceRef};

const MESSAGES: Index<InstanceRef> = Index::uncounted("message-listeners");
const KEYED_MESSAGES: Index<InstanceRef> = Index::uncounted("keyed-message-listeners");
/// Of a signal's name: the call trees that listen.
pub const SIGNALS: Index<InstanceId> = Index::uncounted("signal-listeners");

/// The empty key is that of the instances that have none.
pub fn awaiting(message: &str, business_key: Option<&str>) -> List<InstanceRef> {
    business_key.map_or_else(|| MESSAGES.of(message), |key| KEYED_MESSAGES.of((message, key)))
}

pub fn derive(instance: &Instance, rows: &mut Derived) {
    for wait in instance.state.waits() {
        let WaitKind::Subscription(subscription) = wait.kind else { continue };
        let Some(name) = subscription.name.as_deref() else { continue };
        match subscription.channel {
            Channel::Message | Channel::Receive => {
                let (id, key) = (InstanceRef(instance.id, wait.instance), instance.correlation_key(wait.instance));
                rows.list([awaiting(name, None), awaiting(name, key.or(Some("")))], id, &id);
            }
            Channel::Signal => rows.list([SIGNALS.of(name)], instance.id, &instance.id),
            Channel::OwnSignal | Channel::Listener | Channel::Task => {}
        }
    }
}
