//! `serve`.

use schemarouter::{Home, agent::Toolbox};
use schemarouter_gateway::{Gateway, HttpServer, MAX_CONNECTIONS, new_token};

use crate::{arguments::Serve, exit::Outcome, terminal::Terminal};

const TOKEN_VARIABLE: &str = "SCHEMAROUTER_TOKEN";

pub(super) async fn serve(serve: Serve, home: &Home, terminal: &Terminal) -> Outcome {
    let router = super::run::allowing(&serve.allowances, home, terminal)?;
    let config = home.config()?;
    if !config.probes.is_empty() {
        router.start_health_monitor();
    }
    let mut toolbox = Toolbox::new(router, config.gateway);
    if let Some(folder) = &serve.workspace {
        toolbox = toolbox.with_workspace(folder, &config.evidence)?;
    }
    let gateway = Gateway::new(toolbox);
    let Some(address) = serve.http else {
        return Ok(gateway.serve_stdio().await?);
    };
    // A call takes two sockets, and a shell's usual allowance is a few hundred.
    if let Err(cause) = rlimit::increase_nofile_limit(4 * MAX_CONNECTIONS as u64) {
        terminal.warning(format_args!(
            "the limit on open files stays as it is: {cause}"
        ));
    }
    let server = HttpServer::bind(address).await?;
    let given = std::env::var(TOKEN_VARIABLE)
        .ok()
        .filter(|token| !token.is_empty());
    let token = given.clone().map_or_else(new_token, Ok)?;
    terminal.note(format_args!("Serving MCP at {}", server.url()));
    match given {
        Some(_) => terminal.note(format_args!(
            "The bearer token is the value of {TOKEN_VARIABLE}."
        )),
        None => terminal.note(format_args!("Authorization: Bearer {token}")),
    }
    Ok(server.serve(gateway, token).await?)
}
