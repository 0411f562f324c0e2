//! The threads that carry network traffic, timers and spawned jobs.

use parking_lot::Mutex;
use tokio::runtime::{Builder, Runtime};

/// As much as a main thread has: schemas and payloads are walked recursively.
const STACK_BYTES: usize = 8 << 20;

/// This process's runtime. A forked child has none of its parent's threads, so it gets its own.
pub(crate) fn runtime() -> std::io::Result<&'static Runtime> {
    static CURRENT: Mutex<Option<(u32, &Runtime)>> = Mutex::new(None);
    let (mut current, process) = (CURRENT.lock(), std::process::id());
    if let Some((_, runtime)) = current.filter(|(owner, _)| *owner == process) {
        return Ok(runtime);
    }
    let runtime = Builder::new_multi_thread()
        .enable_all()
        .thread_name("schemarouter")
        .thread_stack_size(STACK_BYTES)
        .build()?;
    Ok(current.insert((process, Box::leak(Box::new(runtime)))).1)
}

/// Drops a value whose parts may start tasks as they go, as a connection to an MCP server does.
pub(crate) fn discard<T>(value: T) {
    let _context = runtime().map(Runtime::enter);
    drop(value);
}
