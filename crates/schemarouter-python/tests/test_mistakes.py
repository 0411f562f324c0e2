"""What a newcomer is told after a slip."""

import asyncio
from importlib.metadata import files

import pydantic
import pytest
import schemarouter as sr
from conftest import DESCRIPTION, current_weather, router_of


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        (lambda it: it.call("librar.get_book"), "library"),
        (lambda it: it.call("library.get_bok"), "library.get_book"),
        (lambda it: it.call("library.get_book", {"bookid": 1}), "book_id"),
        (lambda it: it.call("library.get_book", {"book_id": 1}, fields=["titel"]), "title"),
        (lambda it: it.registry.endpoint("library", "get_bok"), "get_book"),
        (lambda it: it.plan({"query": "books", "feilds": []}), "fields"),
        (lambda it: it.invoke("books", config={"retry": {"max_atempts": 2}}), "max_attempts"),
        (lambda it: sr.Toolbox(it).call("serch_tools", {}), "search_tools"),
        (lambda it: asyncio.run(it.add_url("unread", kind="opnapi")), "openapi"),
        (lambda _: sr.SchemaRouter(policy=sr.ExecutionPolicy(approval_mode="nevr")), "never"),
    ],
)
def test_a_mistyped_name_gets_the_nearest(api, slip, meant):
    with pytest.raises((sr.SchemaRouterError, ValueError), match=rf"did you mean `{meant}`\?"):
        slip(api.router())


def test_a_mistyped_setting_gets_the_nearest(tmp_path):
    (tmp_path / "config.toml").write_text("[policy]\ndenny = []")
    with pytest.raises(sr.UsageError, match="did you mean `deny`"):
        sr.SchemaRouter(config_file=tmp_path / "config.toml")


def test_hints_speak_of_python_and_not_of_the_command(api):
    with pytest.raises(sr.PlanNotReadyError, match="`add_callable`"):
        sr.SchemaRouter().invoke("anything")
    with pytest.raises(sr.RegistrationError, match="another `name`, or pass `replace=True`"):
        router_of(current_weather, current_weather)
    schemes = {name: {"type": "apiKey", "in": "header", "name": name} for name in ("a", "b")}
    components = DESCRIPTION["components"] | {"securitySchemes": schemes}
    api.replies["/keys.json"] = DESCRIPTION | {"components": components}
    with pytest.raises(sr.UsageError, match=r'credentials=\{SCHEME: "KEY"}'):
        sr.SchemaRouter().add_source(sr.OpenAPISource(f"{api.url}/keys.json", credentials="KEY"))


def test_the_wheel_carries_its_licences():
    notices = {
        file.name: file.read_text() for file in files("schemarouter-rs") if "licenses" in file.parts
    }
    assert "MIT License" in notices["LICENSE"]
    assert "Princeton" in notices["LICENSE-WORDNET"] and "Apache" in notices["word-table.md"]


def test_a_secret_is_not_sent_as_its_mask():
    class Login(pydantic.BaseModel):
        password: pydantic.SecretStr

    def sign_in(login: Login) -> str:
        return login.password.get_secret_value()

    router = sr.SchemaRouter()
    router.add_callable(sign_in, read_only=True)
    for login in [Login(password="hunter2"), {"password": pydantic.SecretStr("hunter2")}]:
        with pytest.raises(sr.UsageError, match="asterisks"):
            router.call("sign_in.sign_in", {"login": login})
    stars = "*" * 10
    assert router.call("sign_in.sign_in", {"login": {"password": stars}}).data == stars
