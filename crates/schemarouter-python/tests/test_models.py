import asyncio
import json

import pytest
import schemarouter as sr
from conftest import ask, current_weather, router_of

READING = {"route": "library.get_book", "arguments": {"book_id": 12}, "fields": ["price"]}
EARLIER = {
    "preferred_endpoints": ["library.get_book"],
    "arguments": {"book_id": 12},
    "fields": ["price"],
}
CHOOSING = sr.DecisionPolicy(enabled=True, endpoint_selection=True)


@pytest.mark.parametrize("answer", [READING, json.dumps(READING), EARLIER])
def test_an_analyzer_fills_in_the_call(api, answer):
    async def model(payload):
        assert payload["query"] == "get the book numbered a dozen"
        assert "library.get_book" in [offer["route"] for offer in payload["schema_catalog"]]
        return answer

    router = api.router(analyzer=sr.ModelQueryAnalyzer(model))
    assert router.invoke("get the book numbered a dozen")[0].data["price"] == 9.5
    assert api.seen[0][1] == "/books/12"
    assert router.inspect().planner.analyzer == "ModelQueryAnalyzer"


def test_a_failing_analyzer_fails_planning_unless_it_may_fall_back(api):
    def model(_):
        raise TimeoutError("busy")

    with pytest.raises(sr.ModelAnalysisError) as caught:
        api.router(analyzer=sr.ModelQueryAnalyzer(model)).plan("get book 1")
    assert isinstance(caught.value.__cause__, TimeoutError)
    lenient = api.router(analyzer=sr.ModelQueryAnalyzer(model, fallback="deterministic"))
    plan = lenient.plan("get book 1")
    assert plan.status == "ready" and "busy" in plan.warnings[0]


def test_a_model_grants_nothing(api):
    answer = {"route": "library.delete_book", "arguments": {"book_id": 1}}
    with pytest.raises(sr.PolicyViolationError):
        api.router(analyzer=sr.ModelQueryAnalyzer(lambda _: answer)).invoke("delete book 1")
    assert api.seen == []


def test_a_planner_with_a_backend_can_be_assigned():
    def weather_report(city: str) -> str:
        """Get the weather report of a city."""
        return "second"

    def choose(request):
        assert request.context["question"] == "endpoint"
        return {"selections": [{"option_id": request.options[1].id, "score": 0.9}]}

    router = router_of(current_weather, weather_report)
    backend = sr.CallableDecisionBackend(choose)
    router.planner = sr.SchemaPlanner(
        router.registry, decision_backend=backend, decision_policy=CHOOSING
    )
    assert asyncio.run(router.ainvoke(ask("Seoul")))[0].data == "second"
    assert router.inspect().planner.decision_backend == "CallableDecisionBackend"


def test_an_id_that_was_not_offered_is_not_followed(api):
    made_up = sr.DecisionResult(selections=[sr.DecisionSelection(option_id="made.up")])
    backend = sr.CallableDecisionBackend(lambda _: made_up)
    plan = api.router(decision_backend=backend, decision_policy=CHOOSING).plan("get book 1")
    assert plan.calls[0].endpoint == "get_book" and "not offered" in plan.warnings[0]
