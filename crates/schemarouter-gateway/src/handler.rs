//! The MCP side of the toolbox.

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        CustomRequest, CustomResult, Implementation, ListToolsResult, PaginatedRequestParams,
        ProgressNotificationParam, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use schemarouter::{
    Error, ErrorCode, Json, Result, RunOptions,
    agent::{Answer, Toolbox},
    core::{Progress, ProgressSink, listed},
};
use tokio::sync::mpsc;

use crate::{
    approval::{ClientApprover, Questions},
    unreadable,
};

/// Reports beyond these are dropped while the client is slow to take them.
const MAX_WAITING_REPORTS: usize = 64;

/// An MCP server over a [`Toolbox`]. Clones share everything.
#[derive(Clone)]
pub struct Gateway {
    toolbox: Arc<Toolbox>,
    questions: Arc<Questions>,
}

impl Gateway {
    /// A gateway that serves `toolbox`.
    pub fn new(toolbox: Toolbox) -> Self {
        Self {
            toolbox: Arc::new(toolbox),
            questions: Arc::default(),
        }
    }

    /// Serves one client on standard input and output, until it goes.
    pub async fn serve_stdio(self) -> Result<()> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorCode::Transport,
                format!("the MCP session failed: {cause}"),
            )
        };
        let (input, output) = rmcp::transport::io::stdio_pipes();
        match self.serve((unreadable::replaced(input), output)).await {
            Ok(session) => session
                .waiting()
                .await
                .map(drop)
                .map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    }

    /// Runs the tool, passing progress on. Dropping the work when the client cancels also cancels it upstream.
    async fn run(
        &self,
        name: &str,
        input: &Json,
        mut options: RunOptions,
        context: &RequestContext<RoleServer>,
    ) -> Result<Option<Answer>, ErrorData> {
        let (sender, mut reports) = mpsc::channel(MAX_WAITING_REPORTS);
        options.progress = context.meta.get_progress_token().map(|token| {
            Arc::new(
                move |Progress {
                          done,
                          total,
                          message,
                      }| {
                    let mut report = ProgressNotificationParam::new(token.clone(), done);
                    (report.total, report.message) = (total, message);
                    sender.try_send(report).unwrap_or_default();
                },
            ) as Arc<ProgressSink>
        });
        let mut work = std::pin::pin!(self.toolbox.call(name, input, options));
        loop {
            tokio::select! {
                biased;
                () = context.ct.cancelled() => return Err(ErrorData::internal_error("cancelled", None)),
                Some(report) = reports.recv() => context.peer.notify_progress(report).await.unwrap_or_default(),
                answer = &mut work => return Ok(answer),
            }
        }
    }
}

impl ServerHandler for Gateway {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(
                "schemarouter",
                env!("CARGO_PKG_VERSION"),
            ))
            .with_instructions(self.toolbox.instructions())
    }

    async fn on_custom_request(
        &self,
        CustomRequest { method, params, .. }: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let cause = params.as_ref().and_then(|params| params["cause"].as_str());
        Err(match cause.filter(|_| method == unreadable::METHOD) {
            Some(cause) => ErrorData::parse_error(cause.to_owned(), None),
            None => ErrorData::new(rmcp::model::ErrorCode::METHOD_NOT_FOUND, method, None),
        })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self
            .toolbox
            .definitions()
            .iter()
            .map(Json::read)
            .collect::<Result<_>>()
            .map_err(internal)?;
        let mut list = ListToolsResult::with_all_items(tools);
        if crate::approval::is_stateless(&context) {
            (list.ttl_ms, list.cache_scope) = (Some(0), Some(CacheScope::Private));
        }
        Ok(list)
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let input = Json::of(&request.arguments.take().unwrap_or_default())
            .map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let approver = Arc::new(ClientApprover::new(
            self.questions.clone(),
            self.toolbox.router().clone(),
            &request,
            &context,
        ));
        let options = RunOptions {
            approver: Some(approver.clone()),
            ..RunOptions::default()
        };
        let Some(answer) = self.run(&request.name, &input, options, &context).await? else {
            let names = self
                .toolbox
                .definitions()
                .into_iter()
                .filter_map(|tool| Some(tool.get("name")?.plain().into_owned()));
            return Err(ErrorData::invalid_params(
                format!("no such tool; the tools are {}", listed(names)),
                None,
            ));
        };
        match approver.question() {
            Some(question) => Ok(question.into()),
            None => result(&answer).map(Into::into).map_err(internal),
        }
    }
}

/// The value goes as text too, for clients that show a model only that.
fn result(answer: &Answer) -> Result<CallToolResult> {
    let attachments = answer.attachments.iter().map(Json::read);
    let content = [Ok(ContentBlock::text(answer.value.text()))]
        .into_iter()
        .chain(attachments)
        .collect::<Result<_>>()?;
    let mut result = if answer.is_error {
        CallToolResult::error(content)
    } else {
        CallToolResult::success(content)
    };
    // Data at the very limit of nesting has no tree form; its text is whole all the same.
    result.structured_content = answer.value.read().ok();
    Ok(result)
}

fn internal(error: Error) -> ErrorData {
    ErrorData::internal_error(error.message, None)
}
