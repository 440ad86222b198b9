"""An agent that knows nothing of us. It leaves one stream open when it exits."""

import openai

client = openai.OpenAI()
messages = [{"role": "user", "content": "I am Zoë"}]
client.chat.completions.create(model="model", messages=messages)
unread = client.chat.completions.create(model="model", messages=messages, stream=True)
