"""Model services that read and write through their vendors' own types, and pick the last option."""

import json

import ollama
from fastapi import FastAPI
from ollama._types import ChatRequest
from typesafe_sdk._schemas import models as wire

app = FastAPI()


@app.post("/v1/systemone")
def system_one(request: wire.SystemOneRequest) -> wire.SystemOneResponse:
    def answer(name, question):
        if question.type == "noul":
            return wire.NoulAnswer(type="noul", noul=float(name == "title"))
        last = list(question.criteria)[-1]
        return wire.ChoiceAnswer(type="choice", choice=last, confidence=1, probabilities={last: 1})

    answers = {name: answer(name, asked.root) for name, asked in request.questions.items()}
    usage = wire.Usage(input_tokens=1, output_tokens=1)
    return wire.SystemOneResponse(model=request.model, answers=answers, usage=usage)


@app.post("/api/chat")
def chat(body: dict) -> ollama.ChatResponse:
    request = ChatRequest.model_validate(body)
    assert set(body) <= set(ChatRequest.model_fields) and request.stream is False
    wanted = request.format["properties"]
    if "choices" in wanted:
        ids = wanted["choices"]["items"]["enum"]
        content = {"choices": ["title" if "title" in ids else ids[-1]]}
    else:
        quote = "GET /things/{name}"
        content = {"endpoints": [{"quote": quote, "method": "GET", "path": quote[4:]}]}
    return ollama.ChatResponse(message={"role": "assistant", "content": json.dumps(content)})


@app.get("/things/{name}")
def thing(name: str):
    return {"name": name}
