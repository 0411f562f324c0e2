import asyncio
import contextvars
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemarouter as sr
from conftest import PATIENCE, ask, current_weather, router_of

CALLER = contextvars.ContextVar("caller")


def plain(city: str) -> list[str]:
    if city.endswith("7"):
        raise ValueError(city)
    return [city, CALLER.get()]


async def asynchronous(city: str) -> list[str]:
    await asyncio.sleep(0)
    return plain(city)


@pytest.fixture(params=[plain, asynchronous])
def router(request):
    router = sr.SchemaRouter()
    router.add_callable(request.param, name="current_weather", read_only=True)
    return router


def check(outcome, city, caller):
    if city.endswith("7"):
        assert outcome.__cause__.args == (city,)
    else:
        assert outcome[0].data == [city, caller]


def test_threads_get_their_own_results_causes_and_context(router):
    def work(number):
        CALLER.set(city := f"c{number}")
        try:
            check(router.invoke(ask(city)), city, city)
        except sr.ExecutionError as error:
            check(error, city, city)

    with ThreadPoolExecutor(16) as pool:
        assert len(list(pool.map(work, range(400), timeout=PATIENCE))) == 400


def test_tasks_on_several_loops_get_their_own(router):
    async def work(city):
        CALLER.set(city)
        (outcome,) = await asyncio.gather(router.ainvoke(ask(city)), return_exceptions=True)
        check(outcome, city, city)

    async def many(loop):
        return await asyncio.gather(*(work(f"{loop}-{number}") for number in range(60)))

    with ThreadPoolExecutor(4) as pool:
        done = pool.map(lambda loop: asyncio.run(many(loop)), range(4), timeout=PATIENCE)
        assert sum(map(len, done)) == 240


def test_waiting_tasks_do_not_use_up_descriptors():
    async def main():
        arrived, everyone = [], asyncio.Event()

        async def meet() -> int:
            arrived.append(len(os.listdir("/dev/fd")))
            if len(arrived) == 300:
                everyone.set()
            await everyone.wait()
            return 1

        router = router_of(meet)
        await asyncio.gather(*(router.acall("meet.meet") for _ in range(300)))
        return max(arrived)

    before = len(os.listdir("/dev/fd"))
    assert asyncio.run(main()) < before + 20


def test_a_batch_keeps_order_and_each_cause(router):
    CALLER.set("batch")
    cities = [f"c{number}" for number in range(50)]
    blocking = router.batch(map(ask, cities), return_exceptions=True)
    awaited = asyncio.run(router.abatch(map(ask, cities), return_exceptions=True))
    for city, *outcomes in zip(cities, blocking, awaited, strict=True):
        for outcome in outcomes:
            check(outcome, city, "batch")
    with pytest.raises(sr.ExecutionError):
        router.batch(map(ask, cities))
    assert router.batch([]) == []


def test_a_batch_is_as_wide_as_it_is_told():
    together, running, widths = threading.Barrier(3, timeout=PATIENCE), [], []

    def current_weather(city: str) -> None:
        running.append(city)
        together.wait()
        widths.append(len(running))
        together.wait()
        running.remove(city)

    router = router_of(current_weather)
    ended = router.batch_as_completed(map(ask, "abcdef"), config={"max_concurrency": 3})
    assert (sorted(place for place, _ in ended), max(widths)) == ([*range(6)], 3)


def test_blocking_calls_work_inside_a_loop_and_inside_tools():
    async def descend(depth: int) -> int:
        if depth == 0:
            return 0
        (results,) = router.batch([{"query": "relay", "arguments": {"depth": depth}}])
        return results[0].data

    def relay(depth: int) -> int:
        return router.call("descend.descend", {"depth": depth - 1}).data + 1

    async def main():
        blocking = router.call("descend.descend", {"depth": 3})
        return blocking.data, (await router.acall("descend.descend", {"depth": 3})).data

    router = router_of(descend, relay)
    assert asyncio.run(main()) == (3, 3)


def test_code_runs_where_its_caller_expects():
    def thread() -> int:
        return threading.get_ident()

    async def loop() -> int:
        return id(asyncio.get_running_loop())

    async def main():
        assert (await router.acall("loop.loop")).data == await loop()
        assert (await router.acall("thread.thread")).data != thread()

    router = router_of(thread, loop)
    assert router.call("thread.thread").data == thread()
    assert router.call("loop.loop").data == router.call("loop.loop").data
    asyncio.run(main())


def test_python_runs_while_the_engine_waits(api):
    """The server's threads need the interpreter's lock, and answer only when all four wait."""
    together = threading.Barrier(4, timeout=PATIENCE)
    api.replies["/books/1"] = lambda _: (200, {}, {"title": "Emma", "id": together.wait()})
    router = api.router()
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: router.call("library.get_book", {"book_id": 1}), range(4))
        assert sorted(result.data["id"] for result in results) == [0, 1, 2, 3]


def test_cancelling_a_task_cancels_its_function():
    async def main():
        begun, cancelled = asyncio.Event(), asyncio.Event()

        async def stuck() -> None:
            begun.set()
            try:
                await asyncio.Future()
            finally:
                cancelled.set()

        task = asyncio.create_task(router_of(stuck).acall("stuck.stuck"))
        await begun.wait()
        task.cancel()
        await asyncio.wait_for(cancelled.wait(), PATIENCE)
        return task.cancelled()

    assert asyncio.run(main())


def test_streams_tell_each_step_and_raise_last(router):
    async def collect(steps):
        return [step async for step in steps]

    CALLER.set("stream")
    events = asyncio.run(collect(router.astream_events(ask("Seoul"), config={"tags": ["a"]})))
    names = ["run.start", "plan.end", "tool.start", "tool.end", "run.end"]
    assert [(event.event, event.tags) for event in events] == [(name, ["a"]) for name in names]
    assert "Seoul" not in repr(events)
    check(list(router.stream(ask("Oslo"))), "Oslo", "stream")
    check(asyncio.run(collect(router.astream(ask("Oslo")))), "Oslo", "stream")
    seen = []
    with pytest.raises(sr.ExecutionError):
        seen.extend(event.event for event in router.stream_events(ask("7")))
    assert seen[-2:] == ["tool.error", "run.error"]


def weather_in_child(city):
    return asyncio.run(router_of(current_weather).ainvoke(ask(city)))[0].data


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_has_an_engine_of_its_own():
    weather_in_child("Seoul")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(weather_in_child, ["Oslo"]).get(PATIENCE) == {"city": "Oslo"}


WAITER = """
import asyncio, signal, sys, time, urllib.request
import schemarouter as sr

signal.signal(signal.SIGINT, signal.default_int_handler)

def stuck() -> None:
    urllib.request.urlopen(sys.argv[1] + "/books/1")

router = sr.SchemaRouter()
router.add_source(sr.OpenAPISource(sys.argv[1] + "/openapi.json"))
router.add_callable(stuck, read_only=True)
try:
    eval(compile(sys.argv[2], "waiting", "eval"))
except KeyboardInterrupt:
    print("then", router.call("library.get_book", {"book_id": 2}).data["id"])
"""


@pytest.mark.parametrize(
    "waiting",
    [
        "router.invoke('get book 1')",
        "router.call('stuck.stuck')",
        "router.batch(['stuck'])",
        "list(router.stream('get book 1'))",
        "asyncio.run(router.ainvoke('get book 1'))",
    ],
)
def test_ctrl_c_ends_a_wait_and_the_router_goes_on(api, waiting):
    asked, release = threading.Event(), threading.Event()
    api.replies["/books/1"] = lambda _: (asked.set(), release.wait(), (200, {}, {}))[2]
    command = [sys.executable, "-c", WAITER, api.url, waiting]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        try:
            assert asked.wait(PATIENCE)
            child.send_signal(signal.SIGINT)
            assert (child.communicate(timeout=PATIENCE)[0], child.returncode) == (b"then 2\n", 0)
        finally:
            release.set()
            child.kill()


def test_a_failed_batch_tells_of_every_call_that_it_made():
    refused, begun = threading.Event(), threading.Event()

    def current_weather(city: str) -> str:
        if city == "bad":
            begun.wait(PATIENCE)
            refused.set()
            raise ValueError(city)
        if city == "slow":
            begun.set()
            refused.wait(PATIENCE)
        return city

    requests = map(ask, ["first", "slow", "bad"])
    with pytest.raises(sr.ExecutionError) as caught:
        router_of(current_weather).batch(requests, config={"max_concurrency": 2})
    assert [result.data for result in caught.value.results] == ["first", "slow", None]

    refused.clear()
    ended = router_of(current_weather).batch_as_completed(
        map(ask, ["first", "bad", "never"]), config={"max_concurrency": 1}
    )
    assert next(ended)[0] == 0
    with pytest.raises(sr.ExecutionError):
        next(ended)


def test_a_batch_asks_one_question_at_a_time():
    open_questions, most = [], []

    async def approve(tool, endpoint, call):
        open_questions.append(call)
        await asyncio.sleep(0.01)
        most.append(len(open_questions))
        open_questions.remove(call)
        return True

    policy = sr.ExecutionPolicy(approval_mode="all")
    router_of(current_weather, policy=policy, approval_callback=approve).batch(map(ask, "abc"))
    assert most == [1, 1, 1]
