import asyncio
import threading

import pytest
import schemarouter as sr
from conftest import PATIENCE, ask, current_weather, router_of

WRITES = sr.ExecutionPolicy(allow_mutations=True)
CREATE = sr.PlanRequest(query="create a book", arguments={"title": "Emma"})


def test_only_reads_run_by_default(api):
    with pytest.raises(sr.PolicyViolationError) as caught:
        api.router().call("library.create_book", {"title": "Emma"})
    assert caught.value.code == "policy_denied"
    assert "ExecutionPolicy(allow_mutations=True)" in caught.value.hint
    assert api.seen == []
    with pytest.raises(sr.PolicyViolationError, match="read_only="):
        router_of(current_weather, read_only=None).invoke(ask("Seoul"))


def test_a_write_from_words_needs_approval_and_a_reviewed_plan_does_not(api):
    router = api.router(policy=WRITES)
    with pytest.raises(sr.ApprovalDeniedError, match="approval_callback"):
        router.invoke(CREATE)
    assert api.seen == []
    assert router.execute_sync(router.plan(CREATE))[0].data["title"] == "Emma"


def test_the_approval_callback_sees_the_exact_call(api):
    seen = []

    async def approve(tool, endpoint, call):
        seen.append((tool.key, endpoint.method, endpoint.read_only, call.effect, call.arguments))
        return True

    assert api.router(policy=WRITES, approval_callback=approve).invoke(CREATE)[0].outcome == "done"
    assert seen == [("library", "POST", False, "mutating", {"title": "Emma"})]


@pytest.mark.parametrize("decide", [lambda *_: False, lambda *_: "yes", lambda *_: 1 / 0])
def test_anything_but_true_denies(api, decide):
    with pytest.raises(sr.ApprovalDeniedError):
        api.router(policy=WRITES, approval_callback=decide).invoke(CREATE)
    assert api.seen == []


def test_hooks_run_in_order_and_alter_nothing():
    seen = []

    def before(tool, endpoint, call):
        seen.append("before")
        call.arguments["city"] = "Oslo"

    async def after(tool, endpoint, call, result):
        seen.append(dict(result.data))
        result.data.clear()

    hooks = sr.ExecutionHooks(before_call=[before], after_call=[after, after])
    result = router_of(current_weather, execution_hooks=hooks).invoke(ask("Seoul"))
    assert seen == ["before", {"city": "Seoul"}, {"city": "Seoul"}]
    assert result[0].data == {"city": "Seoul"}


@pytest.mark.parametrize(("when", "sent"), [("before_call", 0), ("after_call", 1)])
@pytest.mark.parametrize(
    ("hook", "cause"), [(lambda *_: 1 / 0, ZeroDivisionError), (lambda *_: False, TypeError)]
)
def test_a_hook_refuses(api, when, sent, hook, cause):
    router = api.router(execution_hooks=sr.ExecutionHooks(**{when: [hook]}))
    with pytest.raises(sr.ExecutionHookError) as caught:
        router.call("library.get_book", {"book_id": 1})
    assert isinstance(caught.value.__cause__, cause)
    assert (len(api.seen), caught.value.results[0].data) == (sent, None)


def test_a_config_file_restricts_whatever_the_policy_says(api, tmp_path):
    file = tmp_path / "config.toml"
    file.write_text(
        '[policy]\ndeny = ["*.delete_*"]\n[[route]]\nmatch = "library.*"\nwithhold = ["price"]\n'
    )
    policy = sr.ExecutionPolicy(allow_destructive=True, deny=["nothing.*"])
    router = api.router(config_file=file, policy=policy)
    assert router.call("library.get_book", {"book_id": 1}).data == {"id": 1, "title": "Emma"}
    with pytest.raises(sr.PolicyViolationError):
        router.call("library.delete_book", {"book_id": 1})
    assert router.idle_guards() == ["nothing.*"]


@pytest.mark.parametrize(
    ("error", "config", "read_only", "attempts"),
    [
        (ValueError(), None, True, 1),
        (ValueError(), {"max_attempts": 3}, True, 3),
        (ValueError(), {"max_attempts": 3}, False, 1),
        (ValueError(), {"max_attempts": 2, "retry_non_read_only": True}, False, 2),
        (sr.NonRetryableInvocationError("no"), {"max_attempts": 3}, True, 1),
        (ConnectionError(), None, True, 3),
    ],
)
def test_retries(error, config, read_only, attempts):
    made = []

    def flaky() -> int:
        made.append(1)
        raise error

    router = router_of(flaky, read_only=read_only, policy=WRITES)
    with pytest.raises(sr.ExecutionError if read_only else sr.OutcomeUnknownError) as caught:
        router.call("flaky.flaky", config={"retry": config})
    assert (len(made), caught.value.__cause__) == (attempts, error)


def test_a_budget_stops_a_run_and_keeps_what_was_done():
    router = router_of(current_weather)
    plan = router.plan(ask("Seoul"))
    plan.calls *= 2
    limited = router.with_config(sr.RunConfig(budget=sr.ExecutionBudget(max_tool_calls=1)))
    with pytest.raises(sr.ExecutionBudgetExceededError) as caught:
        limited.execute_sync(plan)
    assert [result.outcome for result in caught.value.results] == ["done", "not_sent"]


@pytest.mark.parametrize(
    ("options", "config", "code"),
    [
        ({}, {"budget": {"max_elapsed_seconds": 0.05}}, "budget_exceeded"),
        ({"timeout": 0.05}, {"retry": {"max_attempts": 1}}, "timeout"),
    ],
)
def test_a_deadline_does_not_wait_for_a_plain_function(options, config, code):
    release, ended = threading.Event(), threading.Event()

    def stuck() -> None:
        release.wait(PATIENCE)
        ended.set()

    with pytest.raises(sr.SchemaRouterError) as caught:
        router_of(stuck, **options).call("stuck.stuck", config=config)
    assert caught.value.code == code and not ended.is_set()
    release.set()


def test_a_timeout_cancels_an_async_function():
    cancelled = threading.Event()

    async def stuck() -> None:
        try:
            await asyncio.sleep(PATIENCE * 2)
        finally:
            cancelled.set()

    with pytest.raises(sr.ExecutionError, match="router's `timeout`") as caught:
        router_of(stuck, timeout=0.3).call("stuck.stuck", config={"retry": {"max_attempts": 1}})
    assert caught.value.code == "timeout" and cancelled.wait(PATIENCE)


def test_a_plan_that_is_not_ready_comes_with_its_error():
    with pytest.raises(sr.PlanNotReadyError) as caught:
        router_of(current_weather).invoke("current weather")
    assert caught.value.plan.calls[0].missing_required_arguments == ["city"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sr.SchemaRouter(http_client=object()), "http_client"),
        (lambda: sr.SchemaRouter(registry={}), "registry"),
        (lambda: sr.SchemaRouter(analyzer=object()), "analyzer"),
        (lambda: sr.SchemaRouter(sentence_model="absent"), "no sentence model"),
        (lambda: sr.SchemaRouter(trace_store="traces.sqlite3"), "SQLiteRunTraceStore"),
        (lambda: sr.SchemaRouter(timeout=0), "positive"),
        (lambda: sr.SchemaRouter(policy=sr.ExecutionPolicy(deny=["library"])), "no route"),
        (lambda: sr.SchemaRouter(policy=sr.ExecutionPolicy(approval_mode="some")), "some"),
        (lambda: sr.SchemaRouter(policy=sr.ExecutionPolicy(allow_mutations="no")), "boolean"),
        (lambda: sr.SchemaRouter(decision_policy=sr.DecisionPolicy(enabled=True)), "backend"),
        (lambda: sr.SQLiteRegistry(":memory:", timeout=1), "timeout"),
        (lambda: asyncio.run(sr.SchemaRouter().add_url("x", timeout=1)), "timeout"),
        (lambda: sr.SchemaRouter().batch("words"), "list"),
        (lambda: sr.SchemaRouter().call("no-dot"), "no-dot"),
    ],
)
def test_what_cannot_be_honoured_is_refused(make, cause):
    with pytest.raises(sr.UsageError, match=cause):
        make()
