"""A FastAPI service that answers with what it understood of each request."""

import hashlib
from typing import Annotated

from fastapi import Body, Cookie, Depends, FastAPI, Form, Header, Query, Response, UploadFile
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.openapi.models import OAuthFlows
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBasic, HTTPBasicCredentials, OAuth2
from pydantic import BaseModel

app = FastAPI(title="Echo", generate_unique_id_function=lambda route: route.name)
app.add_middleware(GZipMiddleware, minimum_size=1)
machine = OAuth2(flows=OAuthFlows(clientCredentials={"tokenUrl": "/token", "scopes": {}}))


class Sample(BaseModel):
    name: str
    serial: int
    parts: list["Sample"] = []
    note: str | None = None


@app.get("/things/{name}")
def parameters(
    name: str,
    tag: Annotated[list[str], Query()],
    x_note: Annotated[str, Header()],
    theme: Annotated[str, Cookie()],
):
    return {"name": name, "tag": tag, "note": x_note, "theme": theme}


@app.post("/record")
def record(sample: Sample) -> Sample:
    return sample


@app.post("/list")
def numbers(values: list[int]) -> list[int]:
    return values


@app.post("/string")
def string(value: Annotated[str, Body()]) -> str:
    return value


@app.post("/form")
def form(text: Annotated[str, Form()], sizes: Annotated[list[int], Form()]):
    return {"text": text, "sizes": sizes}


@app.post("/upload")
async def upload(file: UploadFile, caption: Annotated[str, Form()]):
    digest = hashlib.sha256(await file.read()).hexdigest()
    return {"name": file.filename, "digest": digest, "caption": caption}


@app.get("/text", response_class=PlainTextResponse)
def text():
    return "näive\n"


@app.get("/bytes", response_class=Response)
def binary():
    return Response(b"\x89\x00\xff", media_type="application/octet-stream")


@app.delete("/empty", status_code=204)
def empty():
    pass


@app.post("/token", include_in_schema=False)
def token(
    grant_type: Annotated[str, Form()],
    client: Annotated[HTTPBasicCredentials, Depends(HTTPBasic())],
):
    assert (grant_type, client.username, client.password) == ("client_credentials", "app", "sesame")
    return {"access_token": "issued-token", "token_type": "bearer", "expires_in": 60}


@app.get("/private")
def private(authorization: Annotated[str, Depends(machine)]):
    return {"known": authorization == "Bearer issued-token"}
