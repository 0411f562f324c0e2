//! Every check that stands between a call and its invoker.

use std::sync::Arc;

use schemarouter_core::{Call, Effect, Endpoint, Error, ErrorCode, Invoker, Result, Trust};

use crate::{
    Pending,
    running::Running,
    validate::{Completeness, Input, check_input},
};

/// A call that passed every check a moment ago.
pub(crate) struct Cleared {
    pub(crate) endpoint: Endpoint,
    pub(crate) effect: Effect,
    pub(crate) invoker: Arc<dyn Invoker>,
    pub(crate) input: Input,
}

/// The checks on one call.
pub(crate) struct Gate<'a> {
    pub(crate) run: &'a Running<'a>,
    pub(crate) call: &'a Call,
    /// The read that it is a fallback for. It may do and show no more than that one.
    pub(crate) in_place_of: Option<&'a Endpoint>,
}

impl<'a> Gate<'a> {
    pub(crate) fn new(run: &'a Running<'a>, call: &'a Call) -> Self {
        Self {
            run,
            call,
            in_place_of: None,
        }
    }

    pub(crate) fn pending(&self, cleared: &'a Cleared) -> Pending<'a> {
        Pending {
            call: self.call,
            endpoint: &cleared.endpoint,
            effect: cleared.effect,
        }
    }

    pub(crate) fn check(&self) -> Result<Cleared> {
        let (policy, call, route) = (&self.run.executor.policy, self.call, &self.call.route);
        let target = self.run.resolver.resolve(route)?;
        let endpoint = target
            .endpoint
            .clone()
            .annotated(&policy.routes)
            .withholding(self.in_place_of.map_or(&[], Endpoint::withheld));
        let claimed = endpoint.spec().effect;
        let effect = endpoint.effect(target.trust);
        let untrusted =
            target.trust == Trust::Untrusted && effect == Effect::Unclassified && claimed != effect;
        let explain = |mut error: Error| {
            if untrusted && policy.denial(&route.to_string()).is_none() {
                let tool = &route.tool;
                let others = error
                    .hint
                    .take()
                    .map(|hint| format!("; or {hint}"))
                    .unwrap_or_default();
                error.hint = Some(format!(
                    "its source says that it is {claimed}, which `schemarouter trust {tool}` \
                     accepts{others}"
                ));
            }
            error
        };
        policy.check(route, effect).map_err(explain)?;
        if (self.run.options.read_only || self.in_place_of.is_some()) && effect != Effect::ReadOnly
        {
            return Err(explain(Error::new(
                ErrorCode::PolicyDenied,
                format!("`{route}` is {effect}, and this run may only read"),
            )));
        }
        if call
            .fingerprint
            .is_some_and(|planned| planned != endpoint.fingerprint())
        {
            return Err(Error::new(
                ErrorCode::StalePlan,
                format!("`{route}` changed after the plan was made"),
            )
            .with_hint("plan again"));
        }
        if let Some(cause) = &endpoint.spec().unsupported {
            return Err(Error::new(
                ErrorCode::Unsupported,
                format!("`{route}` cannot run: {cause}"),
            ));
        }
        let input = check_input(
            call,
            &endpoint,
            &self.run.executor.validators,
            Completeness::Whole,
        )?;
        for path in &call.fields {
            endpoint.field(path)?;
        }
        Ok(Cleared {
            invoker: target.invoker()?,
            endpoint,
            effect,
            input,
        })
    }

    /// Checks again after a wait. What was cleared before it must be exactly what is there now.
    pub(crate) fn recheck(&self, before: &Cleared) -> Result<()> {
        let (now, route) = (self.check()?, &self.call.route);
        if now.endpoint.fingerprint() != before.endpoint.fingerprint()
            || now.effect != before.effect
        {
            return Err(Error::new(
                ErrorCode::StalePlan,
                format!("`{route}` changed while the call waited"),
            )
            .with_hint("plan again"));
        }
        if !Arc::ptr_eq(&now.invoker, &before.invoker) {
            return Err(Error::new(
                ErrorCode::StaleBinding,
                format!("`{}` was bound anew while the call waited", route.tool),
            )
            .with_hint("make the call again"));
        }
        Ok(())
    }

    /// Waits for approval where it is needed, and says whether it was.
    pub(crate) async fn approve(&self, cleared: &Cleared) -> Result<bool> {
        if !self
            .run
            .executor
            .policy
            .approval
            .max(self.run.options.approval)
            .covers(cleared.effect)
        {
            return Ok(false);
        }
        let route = &self.call.route;
        let Some(approver) = &self.run.options.approver else {
            return Err(Error::new(
                ErrorCode::NotApproved,
                format!("`{route}` needs approval, and there is nobody to ask"),
            )
            .with_hint("give the run an approver"));
        };
        match approver.approve(self.pending(cleared)).await? {
            true => Ok(true),
            false => Err(Error::new(
                ErrorCode::NotApproved,
                format!("the call to `{route}` was not approved"),
            )),
        }
    }
}
