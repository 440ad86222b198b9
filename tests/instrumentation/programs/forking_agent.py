"""Calls a model, and forks while that step is still queued."""

import multiprocessing

import otel_consistency

otel_consistency.ConsistencyInstrumentor().instrument()


def ask(text):
    import openai

    openai.OpenAI().chat.completions.create(model="model", messages=[{"role": "user", "content": text}])


ask("parent")
child = multiprocessing.get_context("fork").Process(target=ask, args=["child"])
child.start()
child.join()
