//! The `[decision]` and `[analyzer]` tables of `config.toml`.

use std::sync::Arc;

use schemarouter_core::{
    Error, ErrorCode, Host, Result,
    model::{DecisionBackend, DecisionFallback, DecisionPolicy},
};
use serde::Deserialize;

use crate::{Chat, ChatApi, ChatDecider, Service, SystemOne, service::Table};

/// A decision backend, and what it is asked about.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "DecisionTable")]
pub struct DecisionSettings {
    /// The protocol.
    pub api: DecisionApi,
    /// The model.
    pub service: Service,
    /// Below this confidence a System One answer counts as none.
    pub min_confidence: f64,
    /// What it is asked about.
    pub policy: DecisionPolicy,
}

/// The protocols of decision backends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecisionApi {
    /// `POST /v1/systemone`.
    #[serde(alias = "jev", alias = "laya")]
    SystemOne,
    /// Ollama's chat.
    Ollama,
    /// OpenAI's chat completions.
    Openai,
}

/// A chat model that fills in calls, and proposes tools.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "AnalyzerTable")]
pub struct AnalyzerSettings {
    /// The protocol.
    pub api: ChatApi,
    /// The model.
    pub service: Service,
    /// Whether plans are put to it. Without that it only proposes tools.
    pub enabled: bool,
    /// What happens when it gives no usable answer.
    pub fallback: DecisionFallback,
}

// Serde cannot both flatten a table and refuse its unknown keys, so each lists a service's keys itself.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DecisionTable {
    backend: DecisionApi,
    url: String,
    model: String,
    credential: Option<String>,
    timeout_seconds: Option<f64>,
    device: Option<String>,
    min_confidence: Option<f64>,
    enabled: Option<bool>,
    tool_selection: Option<bool>,
    endpoint_selection: Option<bool>,
    field_selection: Option<bool>,
    evidence_sufficiency: Option<bool>,
    fallback: Option<DecisionFallback>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AnalyzerTable {
    backend: ChatApi,
    url: String,
    model: String,
    credential: Option<String>,
    timeout_seconds: Option<f64>,
    device: Option<String>,
    enabled: Option<bool>,
    fallback: Option<DecisionFallback>,
}

impl TryFrom<DecisionTable> for DecisionSettings {
    type Error = Error;

    fn try_from(table: DecisionTable) -> Result<Self> {
        let DecisionTable {
            backend: api,
            url,
            model,
            credential,
            timeout_seconds,
            device,
            ..
        } = table;
        let invalid = |message| Err(Error::new(ErrorCode::InvalidConfig, message));
        let switches = [
            table.tool_selection,
            table.endpoint_selection,
            table.field_selection,
            table.evidence_sufficiency,
        ];
        if switches == [None; 4] {
            return invalid(
                "[decision] switches no choice on; set `endpoint_selection = true`, or another of \
                 the four",
            );
        }
        if table
            .min_confidence
            .is_some_and(|least| api != DecisionApi::SystemOne || !(0.0..=1.0).contains(&least))
        {
            return invalid(
                "`min_confidence` is from 0 to 1, and only `system_one` reports a confidence",
            );
        }
        let [
            tool_selection,
            endpoint_selection,
            field_selection,
            evidence_sufficiency,
        ] = switches.map(Option::unwrap_or_default);
        let (enabled, fallback) = (
            table.enabled.unwrap_or(true),
            table.fallback.unwrap_or_default(),
        );
        Ok(Self {
            api,
            service: Table {
                url,
                model,
                credential,
                timeout_seconds,
                device,
            }
            .try_into()?,
            min_confidence: table.min_confidence.unwrap_or_default(),
            policy: DecisionPolicy {
                enabled,
                tool_selection,
                endpoint_selection,
                field_selection,
                evidence_sufficiency,
                fallback,
            },
        })
    }
}

impl TryFrom<AnalyzerTable> for AnalyzerSettings {
    type Error = Error;

    fn try_from(table: AnalyzerTable) -> Result<Self> {
        let AnalyzerTable {
            backend: api,
            url,
            model,
            credential,
            timeout_seconds,
            device,
            enabled,
            fallback,
        } = table;
        let service = Table {
            url,
            model,
            credential,
            timeout_seconds,
            device,
        }
        .try_into()?;
        Ok(Self {
            api,
            service,
            enabled: enabled.unwrap_or(true),
            fallback: fallback.unwrap_or_default(),
        })
    }
}

impl DecisionSettings {
    /// The backend.
    pub fn backend(&self, host: Host) -> Arc<dyn DecisionBackend> {
        let service = self.service.clone();
        match self.api {
            DecisionApi::SystemOne => {
                Arc::new(SystemOne::new(service, host).min_confidence(self.min_confidence))
            }
            DecisionApi::Ollama => {
                Arc::new(ChatDecider::new(Chat::new(ChatApi::Ollama, service, host)))
            }
            DecisionApi::Openai => {
                Arc::new(ChatDecider::new(Chat::new(ChatApi::Openai, service, host)))
            }
        }
    }
}

impl AnalyzerSettings {
    /// The chat model.
    pub fn chat(&self, host: Host) -> Chat {
        Chat::new(self.api, self.service.clone(), host)
    }
}
