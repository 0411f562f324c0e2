//! Asking a decision backend and an analyzer about a plan. They see only the planner's prospects, every
//! answer is checked, and the planner itself makes the plan that follows from it.

use std::collections::BTreeSet;

use schemarouter_core::{
    Arguments, Endpoint, Error, ErrorCode, FieldPath, JsonKind, Plan, PlanRequest, PlanStatus,
    Result, Route, excerpt, listed,
    model::{
        Analysis, AnalysisRequest, DecisionFallback, DecisionOption, DecisionRequest, ModelInfo,
        Question,
    },
};
use schemarouter_planner::{Advice, Prospect, Revision};

use super::{
    offers,
    planning::{FELL_BACK, Sitting},
};

const MAX_PROSPECTS: usize = 8;
const MAX_OFFERS: usize = 5;
const MAX_QUERY_BYTES: usize = 1500;
/// A request and its offers share one size, so each this many bytes of it cost an offer.
const QUERY_BYTES_AN_OFFER: usize = 400;

/// What the models have settled so far.
struct Consultation<'a> {
    sitting: &'a Sitting<'a>,
    request: &'a PlanRequest,
    /// Those still in the running.
    prospects: Vec<Prospect>,
    is_narrowed: bool,
    is_confirmed: bool,
    arguments: Arguments,
    fields: Vec<FieldPath>,
    warnings: Vec<String>,
}

impl Sitting<'_> {
    /// The plan after the models have had their say. Only a plan of one call is put to them.
    pub(super) async fn consult(&self, request: &PlanRequest, own: Plan) -> Result<Plan> {
        let models = &self.router.0.models;
        let decides = models.decision.is_some() && models.policy.enabled;
        let [call] = &own.calls[..] else {
            return Ok(own);
        };
        if !decides && models.analyzer.is_none() {
            return Ok(own);
        }
        let prospects = self.with(Advice::default(), |catalog, load| {
            catalog.prospects(request, call, MAX_PROSPECTS, load)
        })?;
        if prospects.is_empty() {
            return Ok(own);
        }
        let consultation = Consultation {
            sitting: self,
            request,
            prospects,
            is_narrowed: false,
            is_confirmed: false,
            arguments: Arguments::new(),
            fields: Vec::new(),
            warnings: Vec::new(),
        };
        Box::pin(consultation.hold(own, decides)).await
    }
}

impl Consultation<'_> {
    async fn hold(mut self, own: Plan, decides: bool) -> Result<Plan> {
        let policy = self.sitting.router.0.models.policy;
        if decides && policy.tool_selection {
            self.choose_tool().await?;
        }
        if decides && policy.endpoint_selection {
            self.choose_route().await?;
        }
        self.analyze().await?;
        if decides && policy.field_selection && self.fields.is_empty() {
            self.choose_fields().await?;
        }
        let mut plan = self.replan(own)?;
        if decides && policy.evidence_sufficiency && plan.status == PlanStatus::Ready {
            self.judge(&mut plan).await?;
        }
        plan.warnings.append(&mut self.warnings);
        Ok(plan)
    }

    fn query(&self) -> String {
        let query = &self.request.query;
        query
            .split_at(query.floor_char_boundary(MAX_QUERY_BYTES))
            .0
            .to_owned()
    }

    fn endpoint(&self, route: &Route) -> Result<Endpoint> {
        Ok(self
            .sitting
            .snapshot
            .endpoint(&self.sitting.router.0, route)?
            .1)
    }

    /// A model's checked answer. Without one, planning fails or goes on with a warning.
    async fn await_answer<T>(
        &mut self,
        info: ModelInfo,
        fallback: DecisionFallback,
        about: &str,
        answer: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let late = |_| {
            Err(Error::new(
                ErrorCode::Model,
                format!("no answer within {:?}", info.timeout),
            ))
        };
        let error = match tokio::time::timeout(info.timeout, answer)
            .await
            .unwrap_or_else(late)
        {
            Ok(answer) => return Ok(Some(answer)),
            Err(error) => Error {
                code: ErrorCode::Model,
                ..error
            }
            .about(format_args!(
                "`{}` gave no usable answer about {about}",
                info.backend
            )),
        };
        self.fall_back(fallback, error).map(|()| None)
    }

    /// The places of the options that the backend chooses; none where it does not.
    async fn decide(
        &mut self,
        question: Question,
        context: String,
        options: Vec<DecisionOption>,
    ) -> Result<Vec<usize>> {
        let models = &self.sitting.router.0.models;
        let Some(backend) = models.decision.as_ref().filter(|_| options.len() > 1) else {
            return Ok(Vec::new());
        };
        let (about, max_selections) = match question {
            Question::Tool => ("the tool", 1),
            Question::Endpoint => ("the route", 1),
            Question::Fields => ("the fields", options.len()),
            Question::Evidence => ("the evidence", 1),
        };
        let request = DecisionRequest {
            question,
            query: self.query(),
            context,
            options,
            max_selections,
        };
        let answer = async { request.check(&backend.decide(&request).await?) };
        let places = self
            .await_answer(backend.info(), models.policy.fallback, about, answer)
            .await?;
        if places.as_ref().is_some_and(Vec::is_empty) {
            self.warnings.push(format!(
                "`{}` could not decide about {about}; {FELL_BACK}",
                backend.info().backend
            ));
        }
        Ok(places.unwrap_or_default())
    }

    async fn choose_tool(&mut self) -> Result<()> {
        let mut tools = Vec::new();
        for Prospect { candidate, .. } in &self.prospects {
            if tools.iter().all(|(key, _)| *key != candidate.tool) {
                tools.push((
                    candidate.tool.clone(),
                    offers::option(&candidate.tool, candidate.tool.name(), &candidate.summary),
                ));
            }
        }
        let (keys, options): (Vec<_>, _) = tools.into_iter().unzip();
        if let [place] = self.decide(Question::Tool, String::new(), options).await?[..] {
            self.prospects
                .retain(|prospect| prospect.candidate.tool == keys[place]);
            self.is_narrowed = true;
        }
        Ok(())
    }

    async fn choose_route(&mut self) -> Result<()> {
        let options = self.prospects.iter().map(offers::route_option).collect();
        if let [place] = self
            .decide(Question::Endpoint, String::new(), options)
            .await?[..]
        {
            self.confirm(place);
        }
        Ok(())
    }

    fn confirm(&mut self, place: usize) {
        self.prospects = vec![self.prospects.swap_remove(place)];
        (self.is_narrowed, self.is_confirmed) = (true, true);
    }

    async fn choose_fields(&mut self) -> Result<()> {
        let Prospect {
            candidate,
            likely_fields,
            ..
        } = self.prospects[0].clone();
        let endpoint = self.endpoint(&candidate.route)?;
        let options = likely_fields
            .iter()
            .map(|path| offers::field_option(&endpoint, path))
            .collect();
        let places = self
            .decide(
                Question::Fields,
                format!("{}: {}", candidate.route, candidate.summary),
                options,
            )
            .await?;
        self.fields = places
            .into_iter()
            .map(|place| likely_fields[place].clone())
            .collect();
        Ok(())
    }

    async fn judge(&mut self, plan: &mut Plan) -> Result<()> {
        let (call, summary) = (&plan.calls[0], &self.prospects[0].candidate.summary);
        let fields = if call.fields.is_empty() {
            "every field".to_owned()
        } else {
            listed(&call.fields)
        };
        let context = format!(
            "`{}` ({summary}) with the arguments [{}] returns {fields}",
            call.route(),
            listed(call.arguments.keys())
        );
        let options = vec![
            offers::option(
                "sufficient",
                "yes",
                "What the call returns answers the query",
            ),
            offers::option(
                "insufficient",
                "no",
                "The query asks for something that the call does not give",
            ),
        ];
        if self.decide(Question::Evidence, context, options).await? == [1] {
            plan.status = PlanStatus::Ambiguous;
            self.warnings.push(format!(
                "the decision backend doubts that `{}` answers the request",
                plan.calls[0].route()
            ));
        }
        Ok(())
    }

    async fn analyze(&mut self) -> Result<()> {
        let shared = &self.sitting.router.0;
        let Some(analyzer) = &shared.models.analyzer else {
            return Ok(());
        };
        let query = self.query();
        let shown = self
            .prospects
            .iter()
            .take(MAX_OFFERS - query.len() / QUERY_BYTES_AN_OFFER);
        let endpoints: Vec<_> = shown
            .map(|prospect| self.endpoint(&prospect.candidate.route))
            .collect::<Result<_>>()?;
        let offers = self
            .prospects
            .iter()
            .zip(&endpoints)
            .map(|(prospect, endpoint)| offers::offer(prospect, endpoint, self.request));
        let asked = AnalysisRequest {
            query,
            offers: offers.collect(),
        };
        let answer = async {
            let Analysis {
                route,
                mut arguments,
                mut fields,
            } = analyzer.analyze(&asked).await?;
            let Some(route) = route else { return Ok(None) };
            let place = asked.offers.iter().position(|offer| offer.route == route);
            let place = place.ok_or_else(|| {
                Error::new(
                    ErrorCode::Model,
                    format!(
                        "it chose `{}`, which was not offered",
                        excerpt(&route.to_string(), 80)
                    ),
                )
            })?;
            arguments.retain(|_, value| value.kind() != JsonKind::Null);
            shared
                .executor
                .check_arguments(&endpoints[place], &arguments)?;
            let mut seen = BTreeSet::new();
            fields
                .retain(|path| !asked.offers[place].fields.is_empty() && seen.insert(path.clone()));
            fields
                .iter()
                .try_for_each(|path| endpoints[place].field(path).map(drop))?;
            Ok(Some((place, arguments, fields)))
        };
        match self
            .await_answer(
                analyzer.info(),
                shared.models.analyzer_fallback,
                "the call",
                answer,
            )
            .await?
        {
            Some(Some((place, arguments, fields))) => {
                self.confirm(place);
                (self.arguments, self.fields) = (arguments, fields);
            }
            Some(None) => self.warnings.push(format!(
                "the analyzer found no route that fits; {FELL_BACK}"
            )),
            None => {}
        }
        Ok(())
    }

    fn replan(&mut self, own: Plan) -> Result<Plan> {
        if !self.is_narrowed && self.fields.is_empty() {
            return Ok(own);
        }
        let running = self.prospects.iter().filter(|_| self.is_narrowed);
        let routes: Vec<_> = running
            .map(|prospect| prospect.candidate.route.clone())
            .collect();
        let advice = Advice {
            routes: &routes,
            is_confirmed: self.is_confirmed,
            fields: &self.fields,
            sense: None,
        };
        let Revision { plan, refusals } = self.sitting.with(advice, |catalog, load| {
            catalog.revise(self.request, &own.calls[0], &self.arguments, load)
        })?;
        // The caller's own demands may have led the planner to a route that the models' words are not about.
        let is_about = |route: Route| match self.fields.is_empty() {
            true => routes.contains(&route),
            false => self.prospects[0].candidate.route == route,
        };
        if !matches!(&plan.calls[..], [call] if is_about(call.route())) {
            self.warnings.push(format!(
                "the route that a model chose does not meet the request; {FELL_BACK}"
            ));
            return Ok(own);
        }
        for refusal in refusals {
            self.fall_back(
                self.sitting.router.0.models.analyzer_fallback,
                Error::new(ErrorCode::Model, format!("the analyzer's {refusal}")),
            )?;
        }
        Ok(plan)
    }

    fn fall_back(&mut self, fallback: DecisionFallback, error: Error) -> Result<()> {
        if fallback == DecisionFallback::Error {
            return Err(error);
        }
        self.warnings.push(format!("{error}; {FELL_BACK}"));
        Ok(())
    }
}
