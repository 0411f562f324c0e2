//! An operation's effect. The method decides; its words can only lower a read's standing.

use schemarouter_core::{Effect, identifier_words};

use crate::model::{Flaw, Operation};

/// Verbs that name a change wherever they stand as the action.
const CHANGES: &[&str] = &[
    "activate",
    "add",
    "approve",
    "assign",
    "cancel",
    "create",
    "deactivate",
    "delete",
    "deregister",
    "destroy",
    "disable",
    "disconnect",
    "dismiss",
    "enable",
    "erase",
    "insert",
    "kick",
    "kill",
    "logoff",
    "logout",
    "modify",
    "purge",
    "reboot",
    "regenerate",
    "reject",
    "remove",
    "rename",
    "resend",
    "reset",
    "restart",
    "revoke",
    "rotate",
    "send",
    "shutdown",
    "signout",
    "submit",
    "suspend",
    "terminate",
    "unassign",
    "unblock",
    "unfollow",
    "uninstall",
    "unlink",
    "unlock",
    "unpublish",
    "unregister",
    "unsubscribe",
    "wipe",
];
/// Verbs that are nouns too, and count unless the operation says that it reads.
const LIKELY_CHANGES: &[&str] = &[
    "accept",
    "apply",
    "archive",
    "attach",
    "ban",
    "buy",
    "clear",
    "close",
    "confirm",
    "deploy",
    "detach",
    "edit",
    "execute",
    "flush",
    "grant",
    "install",
    "invite",
    "join",
    "leave",
    "lock",
    "merge",
    "move",
    "pause",
    "pay",
    "publish",
    "put",
    "register",
    "restore",
    "resume",
    "save",
    "set",
    "start",
    "stop",
    "subscribe",
    "sync",
    "toggle",
    "transfer",
    "trigger",
    "update",
    "upload",
    "write",
];
const READS: &[&str] = &[
    "check", "count", "describe", "download", "fetch", "find", "get", "list", "look", "lookup",
    "query", "read", "retrieve", "return", "search", "show", "view",
];

pub(super) fn classify(operation: &Operation<'_>, flaws: &mut Vec<Flaw>) -> Effect {
    match operation.method.as_str() {
        "DELETE" => Effect::Destructive,
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => match changing_verb(operation) {
            None => Effect::ReadOnly,
            Some(verb) => {
                let message = format!(
                    "it is a {} whose action is `{verb}`, so it is unclassified; `effect` in \
                     config.toml settles that",
                    operation.method
                );
                flaws.push(Flaw::at(&operation.place, message));
                Effect::Unclassified
            }
        },
        _ => Effect::Mutating,
    }
}

/// The listed verb that `word` is a form of: `stop`, `stops`, `flushes`, `modifies`.
fn known_verb(word: &str) -> Option<String> {
    let endings = [("", ""), ("s", ""), ("es", ""), ("ies", "y")];
    endings
        .into_iter()
        .filter_map(|(ending, plain)| Some([word.strip_suffix(ending)?, plain].concat()))
        .find(|verb| {
            [CHANGES, LIKELY_CHANGES, READS]
                .iter()
                .any(|verbs| verbs.contains(&verb.as_str()))
        })
}

fn changing_verb(operation: &Operation<'_>) -> Option<String> {
    let words = |text: &str| {
        identifier_words(text)
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    let id = operation.place.node.at("operationId").text();
    let id_action = words(id.rsplit(['.', '/']).next().unwrap_or_default());
    let prose = words(
        if operation.summary.is_empty() {
            operation.description
        } else {
            operation.summary
        }
        .split_whitespace()
        .next()
        .unwrap_or_default(),
    );
    let prose_verb = prose.first().and_then(|word| known_verb(word));
    // The last literal segment, or its last dotted part: `/users/{id}/delete`, `/auth.revoke`, `/#Action=DeleteQueue`.
    let segments = operation.path.split(['/', '.', ':', '=']).rev();
    let mut literal = segments.filter(|part| {
        !part.is_empty() && !part.contains('{') && !["json", "xml", "php", "do"].contains(part)
    });
    let path_action = words(literal.next().unwrap_or_default());

    // In `delete` and `deleteUser` the verb is the action. In `delete-requests` it may only qualify a noun.
    let is_noun_phrase =
        path_action.len() > 1 && path_action.last().is_some_and(|last| last.ends_with('s'));
    let says_read = [prose_verb.as_ref(), id_action.first()]
        .into_iter()
        .flatten()
        .any(|verb| READS.contains(&verb.as_str()));
    let actions = [
        (path_action.first(), !is_noun_phrase),
        (id_action.first(), true),
        (prose_verb.as_ref(), true),
    ];
    let changes = |(verb, is_plain): &(Option<&String>, bool)| {
        verb.is_some_and(|verb| match CHANGES.contains(&verb.as_str()) {
            true => *is_plain || !says_read,
            false => !says_read && LIKELY_CHANGES.contains(&verb.as_str()),
        })
    };
    actions
        .into_iter()
        .find(changes)
        .and_then(|(verb, _)| verb.cloned())
}
