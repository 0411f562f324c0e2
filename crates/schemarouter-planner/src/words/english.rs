//! The closed classes of English, and its commonest verbs by what they ask for.

use serde::{Deserialize, Serialize};

/// What a verb does to the world.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Action {
    Read,
    /// Works something out, such as a sum or a translation, and changes nothing.
    Compute,
    Create,
    Update,
    Delete,
    /// Any other change.
    Act,
}

impl Action {
    pub(crate) fn is_write(self) -> bool {
        !matches!(self, Self::Read | Self::Compute)
    }

    /// The word by which descriptions usually name it.
    pub(crate) fn usual_verb(self) -> Option<&'static str> {
        match self {
            Self::Create => Some("create"),
            Self::Update => Some("update"),
            Self::Delete => Some("delete"),
            _ => None,
        }
    }
}

/// The action of a verb in its base form.
pub(crate) fn action(verb: &str) -> Option<Action> {
    Some(match verb {
        "browse" | "check" | "count" | "describe" | "display" | "download" | "dump"
        | "enumerate" | "explain" | "explore" | "fetch" | "find" | "gather" | "get" | "give"
        | "grab" | "identify" | "inspect" | "know" | "list" | "locate" | "look" | "lookup"
        | "obtain" | "print" | "provide" | "query" | "read" | "recommend" | "retrieve"
        | "return" | "search" | "see" | "show" | "suggest" | "tell" | "view" | "wonder" => {
            Action::Read
        }
        "analyse" | "analyze" | "assess" | "calculate" | "classify" | "compare" | "compute"
        | "convert" | "detect" | "determine" | "estimate" | "evaluate" | "measure" | "predict"
        | "summarise" | "summarize" | "translate" | "validate" | "verify" => Action::Compute,
        "add" | "append" | "book" | "create" | "draft" | "file" | "generate" | "insert"
        | "invite" | "issue" | "log" | "make" | "new" | "open" | "post" | "provision" | "raise"
        | "record" | "register" | "schedule" | "send" | "submit" | "upload" | "write" => {
            Action::Create
        }
        "adjust" | "alter" | "amend" | "bump" | "change" | "configure" | "correct" | "edit"
        | "extend" | "fix" | "increase" | "lower" | "mark" | "modify" | "move" | "patch"
        | "reassign" | "reduce" | "rename" | "replace" | "reschedule" | "set" | "switch"
        | "turn" | "update" => Action::Update,
        "bin" | "cancel" | "clear" | "delete" | "destroy" | "discard" | "ditch" | "drop"
        | "erase" | "kick" | "nuke" | "prune" | "purge" | "remove" | "revoke" | "scrap"
        | "trash" | "unfollow" | "unlink" | "wipe" => Action::Delete,
        "accept" | "activate" | "apply" | "approve" | "archive" | "assign" | "attach" | "buy"
        | "close" | "connect" | "copy" | "deactivate" | "deploy" | "detach" | "disable"
        | "disconnect" | "duplicate" | "enable" | "execute" | "install" | "join" | "kill"
        | "leave" | "merge" | "pause" | "pay" | "publish" | "put" | "reboot" | "reject"
        | "resend" | "reset" | "restart" | "restore" | "resume" | "save" | "start" | "stop"
        | "subscribe" | "suspend" | "transfer" | "unsubscribe" => Action::Act,
        _ => return None,
    })
}

/// The action of a verb with its particle, where that differs from the verb's own.
pub(crate) fn phrasal_action(verb: &str, particle: &str) -> Option<Action> {
    Some(match (verb, particle) {
        ("pull" | "bring" | "dig" | "open", "up")
        | ("work" | "figure" | "find", "out")
        | ("remind" | "send" | "walk", "me")
        | ("run", "down") => Action::Read,
        ("set" | "spin" | "sign" | "stand", "up") | ("kick", "off") => Action::Create,
        ("get", "rid")
        | ("tear" | "take", "down")
        | ("take" | "call", "off")
        | ("throw" | "take", "out" | "away")
        | ("clean", "up" | "out") => Action::Delete,
        _ => return None,
    })
}

/// Whether a verb is as often a noun or an adjective at the start of a request: `open issues`.
pub(crate) fn is_often_no_verb(verb: &str) -> bool {
    matches!(
        verb,
        "archive"
            | "bin"
            | "book"
            | "change"
            | "copy"
            | "deploy"
            | "draft"
            | "duplicate"
            | "file"
            | "invite"
            | "issue"
            | "leave"
            | "log"
            | "merge"
            | "new"
            | "open"
            | "patch"
            | "pay"
            | "post"
            | "record"
            | "schedule"
            | "start"
            | "transfer"
            | "trash"
    )
}

pub(crate) fn is_question_word(word: &str) -> bool {
    matches!(
        word,
        "how"
            | "what"
            | "whats"
            | "when"
            | "where"
            | "whether"
            | "which"
            | "who"
            | "whom"
            | "whose"
            | "why"
    )
}

pub(crate) fn is_auxiliary(word: &str) -> bool {
    matches!(
        word,
        "am" | "are"
            | "can"
            | "could"
            | "did"
            | "do"
            | "does"
            | "had"
            | "has"
            | "have"
            | "is"
            | "may"
            | "might"
            | "shall"
            | "should"
            | "was"
            | "were"
            | "will"
            | "would"
    )
}

pub(crate) fn is_determiner(word: &str) -> bool {
    matches!(
        word,
        "a" | "all"
            | "an"
            | "another"
            | "any"
            | "both"
            | "each"
            | "every"
            | "her"
            | "his"
            | "its"
            | "my"
            | "our"
            | "some"
            | "that"
            | "the"
            | "their"
            | "these"
            | "this"
            | "those"
            | "your"
    )
}

pub(crate) fn is_preposition(word: &str) -> bool {
    matches!(
        word,
        "about"
            | "across"
            | "after"
            | "against"
            | "as"
            | "at"
            | "before"
            | "between"
            | "by"
            | "during"
            | "for"
            | "from"
            | "in"
            | "inside"
            | "into"
            | "near"
            | "of"
            | "on"
            | "onto"
            | "over"
            | "per"
            | "since"
            | "through"
            | "to"
            | "under"
            | "until"
            | "using"
            | "via"
            | "with"
            | "within"
            | "without"
    )
}

pub(crate) fn is_particle(word: &str) -> bool {
    matches!(word, "away" | "back" | "down" | "off" | "out" | "up")
}

pub(crate) fn is_pronoun(word: &str) -> bool {
    matches!(
        word,
        "anybody"
            | "anyone"
            | "anything"
            | "everybody"
            | "everyone"
            | "everything"
            | "he"
            | "him"
            | "i"
            | "it"
            | "me"
            | "she"
            | "somebody"
            | "someone"
            | "something"
            | "them"
            | "they"
            | "us"
            | "we"
            | "you"
    )
}

pub(crate) fn is_first_person(word: &str) -> bool {
    matches!(word, "me" | "mine" | "my" | "myself")
}

pub(crate) fn is_negation(word: &str) -> bool {
    matches!(
        word,
        "except"
            | "exclude"
            | "excluding"
            | "never"
            | "no"
            | "non"
            | "nor"
            | "not"
            | "skip"
            | "without"
    )
}

/// A word that may stand before the verb of a request without changing it: `could you please just`.
pub(crate) fn is_courtesy(word: &str) -> bool {
    matches!(
        word,
        "able"
            | "actually"
            | "additionally"
            | "afterwards"
            | "ahead"
            | "also"
            | "and"
            | "assist"
            | "be"
            | "but"
            | "finally"
            | "first"
            | "furthermore"
            | "go"
            | "gotta"
            | "hello"
            | "help"
            | "hey"
            | "hi"
            | "just"
            | "kindly"
            | "lastly"
            | "let"
            | "lets"
            | "like"
            | "love"
            | "mind"
            | "must"
            | "need"
            | "needs"
            | "next"
            | "now"
            | "ok"
            | "okay"
            | "please"
            | "pls"
            | "plz"
            | "possible"
            | "quickly"
            | "really"
            | "so"
            | "subsequently"
            | "thanks"
            | "then"
            | "to"
            | "try"
            | "trying"
            | "wanna"
            | "want"
            | "wish"
    )
}

/// Whether a word says nothing about which endpoint is meant.
pub(crate) fn is_stop_word(word: &str) -> bool {
    let is_other = matches!(
        word,
        "again"
            | "also"
            | "and"
            | "be"
            | "because"
            | "been"
            | "being"
            | "but"
            | "either"
            | "else"
            | "etc"
            | "even"
            | "ever"
            | "got"
            | "hello"
            | "here"
            | "hey"
            | "hi"
            | "if"
            | "just"
            | "kindly"
            | "let"
            | "ll"
            | "many"
            | "mine"
            | "much"
            | "myself"
            | "need"
            | "no"
            | "nor"
            | "not"
            | "ones"
            | "or"
            | "please"
            | "pls"
            | "re"
            | "really"
            | "so"
            | "still"
            | "such"
            | "than"
            | "thanks"
            | "then"
            | "there"
            | "too"
            | "ve"
            | "very"
            | "want"
            | "while"
            | "yet"
    );
    let is_letter = word.len() == 1;
    is_other
        || is_letter
        || is_determiner(word)
        || is_preposition(word)
        || is_auxiliary(word)
        || is_pronoun(word)
        || is_question_word(word)
}

pub(crate) fn number(word: &str) -> Option<usize> {
    let cardinals = [
        "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
        "eleven", "twelve",
    ];
    let tens = ["twenty", "thirty", "forty", "fifty", "sixty"];
    let place = |words: &[&str]| words.iter().position(|known| *known == word);
    place(&cardinals)
        .or_else(|| place(&tens).map(|tens| 10 * (tens + 2)))
        .or((word == "fifteen").then_some(15))
}

pub(crate) fn looks_plural(word: &str) -> bool {
    (word.len() > 2
        && word.ends_with('s')
        && !["ss", "us", "is"]
            .iter()
            .any(|ending| word.ends_with(ending)))
        || matches!(word, "people" | "children")
}
