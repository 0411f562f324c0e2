//! The many ways to say `except`.

use super::{Gap, Token};
use crate::words::english;

/// Makes the last word of each such phrase read as `except`, so that one word stands for all.
pub(super) fn unify(tokens: &mut [Token<'_>]) {
    for at in 0..tokens.len() {
        let Some(next) = tokens.get(at + 1).filter(|next| next.gap == Gap::Space) else {
            continue;
        };
        let before = tokens
            .get(at.wrapping_sub(1))
            .map_or("", |token| &token.word);
        let is_exception = match (before, &*tokens[at].word) {
            ("other" | "rather", "than")
            | ("apart" | "aside", "from")
            | ("instead", "of")
            | ("all" | "anything" | "everything" | "everyone", "but")
            | ("leave" | "leaving", "out")
            | (_, "barring" | "besides" | "ignoring" | "omitting") => true,
            // `outside collaborators` and `the weather outside in Oslo` rule nothing out.
            (_, "outside") => {
                next.form.is_some() || next.word == "of" || english::is_determiner(&next.word)
            }
            _ => false,
        };
        if is_exception {
            "except".clone_into(&mut tokens[at].word);
        }
    }
}
