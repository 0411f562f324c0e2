//! A router and its stores, put together from Python's settings.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use parking_lot::RwLock;
use pyo3::prelude::*;
use schemarouter::{
    Config, Error, ErrorCode, Policy, Result, Router, SqliteRegistry, SqliteTraces,
    agent::Toolbox,
    core::{
        MemoryRegistry, Registry, TraceStore,
        model::{DecisionFallback, DecisionPolicy},
    },
    models::{LocalModel, ModelQueryAnalyzer},
};
use serde::{Deserialize, Serialize};

use crate::{
    callbacks::{PythonHook, PythonModel},
    job::Job,
    refusal,
    request::{perform, read},
    runtime::discard,
    views::Snapshot,
};

/// A router. Python's registries and trace stores are routers too, which lend their store to others.
#[pyclass(frozen, module = "schemarouter._native")]
pub(crate) struct Engine(RwLock<Option<Arc<Parts>>>);

pub(crate) struct Parts {
    pub(crate) router: Router,
    pub(crate) toolbox: Toolbox,
    /// The values of credentials that the program gave, under the names that the registry stores.
    pub(crate) secrets: Arc<RwLock<HashMap<String, String>>>,
    pub(crate) max_concurrency: usize,
    pub(crate) has_approver: bool,
    registry: Arc<dyn Registry>,
    traces: Option<Arc<dyn TraceStore>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    registry_file: Option<PathBuf>,
    traces_file: Option<PathBuf>,
    config_file: Option<PathBuf>,
    /// The folder of a sentence model, and whether it may be without one.
    model_folder: Option<(PathBuf, bool)>,
    policy: Option<Policy>,
    timeout: Option<f64>,
    has_approver: bool,
    before_hooks: usize,
    after_hooks: usize,
    decision_backend: Option<(String, DecisionPolicy)>,
    analyzer: Option<(String, DecisionFallback)>,
}

#[pymethods]
impl Engine {
    /// A router on the stores of `registry` and `traces`, with the invokers that `earlier` has bound.
    #[new]
    #[pyo3(signature = (settings, registry=None, traces=None, earlier=None))]
    fn new(
        py: Python<'_>,
        settings: &[u8],
        registry: Option<&Self>,
        traces: Option<&Self>,
        earlier: Option<&Self>,
    ) -> PyResult<Self> {
        let build = || {
            let open = |engine: Option<&Self>| engine.map(Self::parts).transpose();
            let parts = Parts::new(read(settings)?, open(registry)?, open(traces)?)?;
            if let Some(earlier) = open(earlier)? {
                parts.router.adopt_bindings(&earlier.router);
            }
            Ok(Self(RwLock::new(Some(Arc::new(parts)))))
        };
        py.detach(build).map_err(refusal)
    }

    /// The job that carries out a request.
    fn start(&self, request: &[u8]) -> Job {
        let (parts, request) = (self.parts(), request.to_vec());
        Job::new(|line| async move { perform(&parts?, read(&request)?, &line).await })
    }

    /// The registry as it is now, and the JSON of the live view that holds it.
    fn inspect(&self, py: Python<'_>) -> PyResult<(Snapshot, String)> {
        py.detach(|| Snapshot::of(&self.parts()?.router))
            .map_err(refusal)
    }

    /// Lets go of its stores and servers. Jobs under way keep them until they end.
    fn close(&self, py: Python<'_>) {
        py.detach(|| {
            let parts = self.0.write().take();
            discard(parts);
        });
    }
}

impl Engine {
    fn parts(&self) -> Result<Arc<Parts>> {
        let closed = || Error::new(ErrorCode::Usage, "this router or store is closed");
        self.0.read().clone().ok_or_else(closed)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        discard(self.0.get_mut().take());
    }
}

impl Parts {
    fn new(
        settings: Settings,
        registry_of: Option<Arc<Self>>,
        traces_of: Option<Arc<Self>>,
    ) -> Result<Self> {
        let config = settings.config()?;
        let (registry, secrets): (Arc<dyn Registry>, _) =
            match (registry_of, &settings.registry_file) {
                (Some(lender), _) => (lender.registry.clone(), lender.secrets.clone()),
                (None, Some(file)) => (Arc::new(SqliteRegistry::open(file)?), Arc::default()),
                (None, None) => (Arc::new(MemoryRegistry::default()), Arc::default()),
            };
        let traces = match &settings.traces_file {
            Some(file) => Some(Arc::new(SqliteTraces::open(file)?) as Arc<dyn TraceStore>),
            None => traces_of.and_then(|lender| lender.traces.clone()),
        };
        let (budget, max_concurrency) = (config.gateway, config.limits.max_concurrency);
        let given = secrets.clone();
        let mut builder = Router::builder()
            .config(config)
            .registry(registry.clone())
            .credentials(move |name| {
                let value = given.read().get(name).cloned();
                value.or_else(|| std::env::var(name).ok())
            });
        let before = (0..settings.before_hooks).map(PythonHook::Before);
        for hook in before.chain((0..settings.after_hooks).map(PythonHook::After)) {
            builder = builder.hook(hook);
        }
        if let Some(traces) = &traces {
            builder = builder.traces(traces.clone());
        }
        if let Some((name, policy)) = settings.decision_backend {
            builder = builder.decision_backend(PythonModel(name), policy);
        }
        if let Some((name, fallback)) = settings.analyzer {
            builder = builder.analyzer(ModelQueryAnalyzer::new(PythonModel(name)), fallback);
        }
        if let Some((folder, is_optional)) = &settings.model_folder {
            match LocalModel::installed(folder)? {
                Some(model) => builder = builder.embedder(Arc::new(model)),
                None if *is_optional => {}
                None => {
                    let message = format!("`{}` holds no sentence model", folder.display());
                    return Err(Error::new(ErrorCode::Usage, message)
                        .with_hint("`schemarouter model install` puts one in a home's `model`"));
                }
            }
        }
        let router = builder.build();
        Ok(Self {
            toolbox: Toolbox::new(router.clone(), budget),
            router,
            secrets,
            max_concurrency,
            has_approver: settings.has_approver,
            registry,
            traces,
        })
    }
}

impl Settings {
    fn config(&self) -> Result<Config> {
        let mut config = match &self.config_file {
            Some(file) => Config::parse(&schemarouter::read_file(file)?)
                .map_err(|error| error.about(format!("`{}`", file.display())))?,
            None => Config::default(),
        };
        if let Some(policy) = &self.policy {
            // The program says what is allowed. What the file restricts stays restricted.
            let (own, file) = (checked(policy)?, config.policy);
            config.policy = Policy {
                deny: [own.deny, file.deny].concat(),
                approval: own.approval.max(file.approval),
                routes: file.routes,
                ..own
            };
        }
        if let Some(seconds) = self.timeout {
            let timeout = Duration::try_from_secs_f64(seconds).ok();
            config.limits.timeout = timeout.filter(|time| !time.is_zero()).ok_or_else(|| {
                let message = "`timeout` must be a positive number of seconds";
                Error::new(ErrorCode::InvalidConfig, message)
            })?;
        }
        Ok(config)
    }
}

/// The policy, after the checks that it would pass in a file.
fn checked(policy: &Policy) -> Result<Policy> {
    #[derive(Serialize)]
    struct File<'a> {
        policy: &'a Policy,
    }
    let text = toml::to_string(&File { policy })
        .map_err(|cause| Error::new(ErrorCode::InvalidConfig, cause.to_string()))?;
    Ok(Config::parse(&text)?.policy)
}
