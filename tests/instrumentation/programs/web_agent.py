"""A WSGI app that calls a model while it loads, before gunicorn forks, and once for each request."""

import openai


def ask(text):
    with openai.OpenAI() as client:
        client.chat.completions.create(model="model", messages=[{"role": "user", "content": text}])


def application(environ, start_response):
    ask(environ["PATH_INFO"])
    start_response("200 OK", [])
    return [b"done"]


ask("loading")
