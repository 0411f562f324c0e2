//! A registry at one moment, and the dashboard that is made of it.

use std::path::PathBuf;

use pyo3::{
    prelude::*,
    types::{PyTuple, PyType},
};
use schemarouter::{
    Json, Result, Router, SqliteTraces,
    core::{MemoryTraces, RunId, TraceStore},
    inspect::{ActivityView, RegistryView, inspect_activity},
};
use schemarouter_dashboard::{render_dashboard, write_dashboard};

use crate::refusal;

/// Files of traces, each with the runs to show; all of its runs where none are named.
type Runs = Vec<(PathBuf, Option<Vec<String>>)>;

/// The view behind a `RegistryInspection`.
#[pyclass(frozen, eq, module = "schemarouter._native")]
#[derive(PartialEq)]
pub(crate) struct Snapshot(RegistryView);

impl Snapshot {
    pub(crate) fn of(router: &Router) -> Result<(Self, String)> {
        let view = router.inspect()?;
        let json = Json::of(&view)?.to_string();
        Ok((Self(view.registry), json))
    }

    fn with_bound(&self, keys: &[String]) -> RegistryView {
        let mut view = self.0.clone();
        for tool in &mut view.tools {
            tool.provenance.execution_bound |= keys.iter().any(|key| key == tool.key.as_str());
        }
        view
    }
}

#[pymethods]
impl Snapshot {
    /// The dashboard's HTML, in which the tools of `bound` count as bound.
    fn render(&self, py: Python<'_>, runs: Runs, bound: Vec<String>) -> PyResult<String> {
        py.detach(|| render_dashboard(&self.with_bound(&bound), activity(runs)?.as_ref()))
            .map_err(refusal)
    }

    /// Saves that HTML.
    fn write(&self, py: Python<'_>, file: PathBuf, runs: Runs, bound: Vec<String>) -> PyResult<()> {
        py.detach(|| write_dashboard(&file, &self.with_bound(&bound), activity(runs)?.as_ref()))
            .map_err(refusal)
    }

    /// A pickled view comes back without it.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Bound<'py, PyTuple>) {
        (py.None().into_bound(py).get_type(), PyTuple::empty(py))
    }

    /// It never changes, so a copy may be itself.
    fn __deepcopy__(this: Py<Self>, _memo: Py<PyAny>) -> Py<Self> {
        this
    }
}

fn activity(runs: Runs) -> Result<Option<ActivityView>> {
    let chosen = MemoryTraces::default();
    for (file, ids) in &runs {
        let store = SqliteTraces::open_read_only(file)?;
        let Some(ids) = ids else {
            return inspect_activity(&store).map(Some);
        };
        for id in ids {
            let events = store.events(&RunId(id.as_str().into()))?;
            events.into_iter().for_each(|event| chosen.append(event));
        }
    }
    let summed = (!runs.is_empty()).then(|| inspect_activity(&chosen));
    summed.transpose()
}
