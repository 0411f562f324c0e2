//! Waking an event loop, which can wait on a descriptor and not on a channel.

use std::{
    io::{Read, Write},
    os::{fd::AsRawFd, unix::net::UnixStream},
    sync::Arc,
};

use parking_lot::Mutex;
use pyo3::prelude::*;

/// Shared by all the jobs of one loop, so that thousands of them need two descriptors.
#[pyclass(frozen, module = "schemarouter._native")]
pub(crate) struct Bell(Arc<Shared>);

struct Shared {
    rope: UnixStream,
    ear: UnixStream,
    rung: Mutex<Vec<u64>>,
}

/// One job's hold on a bell.
pub(crate) struct Ringer(Arc<Shared>, u64);

#[pymethods]
impl Bell {
    #[new]
    fn new() -> PyResult<Self> {
        let (rope, ear) = UnixStream::pair()?;
        rope.set_nonblocking(true)?;
        ear.set_nonblocking(true)?;
        let rung = Mutex::default();
        Ok(Self(Arc::new(Shared { rope, ear, rung })))
    }

    /// A descriptor that is readable once a job has rung.
    fn fileno(&self) -> i32 {
        self.0.ear.as_raw_fd()
    }

    /// The numbers of the jobs that have rung since the last time.
    fn rung(&self) -> Vec<u64> {
        // Before the list is taken, so that no ring is lost.
        (&self.0.ear).read(&mut [0; 4096]).unwrap_or_default();
        std::mem::take(&mut self.0.rung.lock())
    }
}

impl Bell {
    pub(crate) fn ringer(&self, number: u64) -> Ringer {
        Ringer(self.0.clone(), number)
    }
}

impl Ringer {
    pub(crate) fn ring(&self) {
        self.0.rung.lock().push(self.1);
        // A full socket has rung already.
        (&self.0.rope).write_all(&[0]).unwrap_or_default();
    }
}
