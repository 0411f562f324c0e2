//! Keeping validation within the stack.
//!
//! References let a schema nest without end, and the validator recurses as deep as they lead. It cannot
//! be interrupted, so it is given a keyword to ask whether it may go on.

use std::cell::Cell;

use jsonschema::{
    Keyword, ValidationError,
    json::{Json, JsonText},
};
use schemarouter_core::{Error, ErrorCode, Result, Route};

/// Holds while the stack has room.
pub(super) const HAS_ROOM: &str = "x-stack-has-room";
/// Half of what a thread has by default.
const MAX_STACK_BYTES: usize = 1 << 20;

thread_local! {
    /// Where the stack stood when the check began; none once the check has gone too deep.
    static START: Cell<Option<usize>> = const { Cell::new(None) };
}

/// What `check` finds, unless it went too deep and so left something out.
pub(super) fn bounded<T>(route: &Route, check: impl FnOnce() -> T) -> Result<T> {
    START.set(Some(position()));
    let found = check();
    START.get().map(|_| found).ok_or_else(|| {
        Error::new(
            ErrorCode::LimitExceeded,
            format!("the schemas of `{route}` lead too deep for a value to be checked"),
        )
    })
}

pub(super) fn has_room() -> bool {
    let start = START.get();
    START.set(start.filter(|start| start.abs_diff(position()) < MAX_STACK_BYTES));
    START.get().is_some()
}

fn position() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

pub(super) struct HasRoom;

impl<'i> Keyword<'i, JsonText> for HasRoom {
    /// It stands only under `if`, which never asks why.
    fn validate(&self, _: <JsonText as Json>::Node<'i>) -> Result<(), ValidationError<'i>> {
        Ok(())
    }

    fn is_valid(&self, _: <JsonText as Json>::Node<'i>) -> bool {
        has_room()
    }
}
