//! Asking the user through the client. An answer holds for one exact call, once.
//!
//! An old client is sent an elicitation request, and the call waits. A new one gets `input_required` and
//! sends the call again with the answer; the question is remembered here, so a client cannot make one up.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use rmcp::{
    Peer, RoleServer,
    model::{
        CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitationAction,
        ElicitationSchema, InputRequest, InputRequiredResult, ProtocolVersion,
    },
    service::RequestContext,
};
use schemarouter::{
    Approver, Error, ErrorCode, Json, Pending, Result, Router,
    core::{BoxFuture, Fingerprint, inert},
};

const MAX_OPEN_QUESTIONS: usize = 1024;
const TIME_TO_ANSWER: Duration = Duration::from_secs(600);
const QUESTION_ID: &str = "approval";

/// The questions that were put to new clients: each one's state, the call that it is about, and when.
#[derive(Default)]
pub(crate) struct Questions(Mutex<VecDeque<(String, Fingerprint, Instant)>>);

impl Questions {
    fn open(&self, call: Fingerprint) -> Result<String> {
        let (state, mut open) = (crate::new_token()?, self.0.lock());
        if open.len() == MAX_OPEN_QUESTIONS {
            open.pop_front();
        }
        open.push_back((state.clone(), call, Instant::now()));
        Ok(state)
    }

    /// Closes a question, and says whether it was about this call and is still fresh.
    fn close(&self, state: &str, call: Fingerprint) -> bool {
        let mut open = self.0.lock();
        let found = open
            .iter()
            .position(|(own, ..)| own == state)
            .and_then(|place| open.remove(place));
        found.is_some_and(|(_, about, asked_at)| {
            about == call && asked_at.elapsed() < TIME_TO_ANSWER
        })
    }
}

pub(crate) fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context
        .protocol_version()
        .is_some_and(|version| version.as_str() >= ProtocolVersion::NO_INITIALIZE.as_str())
}

enum Client {
    CannotAsk,
    Old(Peer<RoleServer>),
    /// With the state and the answer that the request carries, if it is a second try.
    New(Option<(String, bool)>),
}

pub(crate) struct ClientApprover {
    questions: Arc<Questions>,
    router: Router,
    client: Client,
    question: Mutex<Option<InputRequiredResult>>,
}

impl ClientApprover {
    pub(crate) fn new(
        questions: Arc<Questions>,
        router: Router,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Self {
        let elicitation = context
            .client_capabilities()
            .and_then(|capabilities| capabilities.elicitation);
        let answer = request
            .input_responses
            .as_ref()
            .and_then(|answers| answers.get(QUESTION_ID))
            .map(|answer| answer["action"] == "accept");
        let client = match elicitation.filter(|modes| modes.form.is_some() || modes.url.is_none()) {
            None => Client::CannotAsk,
            Some(_) if is_stateless(context) => {
                Client::New(request.request_state.clone().zip(answer))
            }
            Some(_) => Client::Old(context.peer.clone()),
        };
        Self {
            questions,
            router,
            client,
            question: Mutex::new(None),
        }
    }

    /// The question that a new client must be sent in place of the result.
    pub(crate) fn question(&self) -> Option<InputRequiredResult> {
        self.question.lock().take()
    }
}

impl Approver for ClientApprover {
    fn approve<'a>(
        &'a self,
        Pending {
            call,
            endpoint,
            effect,
        }: Pending<'a>,
    ) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            let refusal = |cause: &str| {
                Error::new(
                    ErrorCode::NotApproved,
                    format!("`{}` needs the user's approval, and {cause}", call.route),
                )
            };
            let message = format!(
                "Allow this {effect} call?\n{}\n{}",
                call.route,
                inert(&Json::of(&call.arguments)?.pretty(), true)
            );
            let requested_schema = ElicitationSchema::new(BTreeMap::new());
            let form = ElicitRequestParams::FormElicitationParams {
                meta: None,
                message: message.clone(),
                requested_schema,
            };
            match &self.client {
                Client::CannotAsk => Err(refusal("this client cannot ask")
                    .with_hint("the user can make the call with `schemarouter call`")),
                Client::Old(peer) => {
                    let answer = peer
                        .create_elicitation_with_timeout(form, Some(TIME_TO_ANSWER))
                        .await;
                    Ok(answer
                        .map_err(|_| refusal("the client gave no answer"))?
                        .action
                        == ElicitationAction::Accept)
                }
                Client::New(answered) => {
                    // The tool's revision covers its binding, which may have changed while the user thought.
                    let revision = self.router.tool(&call.route.tool)?.revision;
                    let exact = Fingerprint::of([
                        message.as_bytes(),
                        endpoint.fingerprint().as_ref(),
                        &revision.to_le_bytes(),
                    ]);
                    if let Some((_, agrees)) = answered
                        .as_ref()
                        .filter(|(state, _)| self.questions.close(state, exact))
                    {
                        return Ok(*agrees);
                    }
                    let requests = BTreeMap::from([(
                        QUESTION_ID.to_owned(),
                        InputRequest::Elicitation(ElicitRequest::new(form)),
                    )]);
                    *self.question.lock() = Some(InputRequiredResult::new(
                        Some(requests),
                        Some(self.questions.open(exact)?),
                    ));
                    Err(refusal("the user is being asked"))
                }
            }
        })
    }
}
